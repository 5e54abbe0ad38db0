# What ./run installs from conda-forge. requirements.txt holds the rest.
channels:
  - conda-forge
dependencies:
  - python=3.11  # docs/install.md says why
  - pip
  - gz-sim-python=10.1
  - gz-math-python
  - gz-transport-python
  - gz-msgs-python
  - sdformat-python
  - protobuf=6.33
  - mesalib
  - libegl
  - libgl
  - c-compiler
  - cxx-compiler
  - cmake
  - make
