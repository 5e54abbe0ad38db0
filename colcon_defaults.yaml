# colcon does not look inside a package, so the message packages are named to it.
build:
  base-paths: [., interfaces]
