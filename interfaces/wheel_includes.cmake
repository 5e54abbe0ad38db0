# For ./run only. The ROS 2 wheels name include folders of the machine that built them, and CMake
# refuses a target whose include folder is missing.
function(keep_existing_include_folders)
  get_directory_property(imported IMPORTED_TARGETS)
  foreach(target ${imported})
    get_property(folders TARGET ${target} PROPERTY INTERFACE_INCLUDE_DIRECTORIES)
    list(FILTER folders EXCLUDE REGEX "^/opt/python/")
    set_property(TARGET ${target} PROPERTY INTERFACE_INCLUDE_DIRECTORIES ${folders})
  endforeach()
endfunction()
cmake_language(DEFER CALL keep_existing_include_folders)

# One translation unit for each type support library, as parsing the headers is most of the build.
function(enable_unity_builds)
  get_directory_property(targets BUILDSYSTEM_TARGETS)
  list(FILTER targets INCLUDE REGEX "__rosidl_typesupport_")
  set_property(TARGET ${targets} PROPERTY UNITY_BUILD ON)
  set_property(TARGET ${targets} PROPERTY UNITY_BUILD_BATCH_SIZE 0)
endfunction()
cmake_language(DEFER CALL enable_unity_builds)
