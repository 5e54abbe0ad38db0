cmake_minimum_required(VERSION 3.19)
project(baxter_core_msgs)

# A bridge brings the full package. Where one is sourced, this subset must not shadow it.
string(REPLACE ":" ";" prefixes "$ENV{AMENT_PREFIX_PATH}")
foreach(prefix ${prefixes})
  if(EXISTS "${prefix}/share/baxter_core_msgs/msg/HeadState.msg")
    message(STATUS "Using the full baxter_core_msgs in ${prefix}")
    install(CODE "")
    return()
  endif()
endforeach()

find_package(ament_cmake REQUIRED)
find_package(rosidl_default_generators REQUIRED)
find_package(builtin_interfaces REQUIRED)
find_package(geometry_msgs REQUIRED)
find_package(std_msgs REQUIRED)

file(GLOB interfaces RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS msg/*.msg srv/*.srv)
rosidl_generate_interfaces(${PROJECT_NAME} ${interfaces}
  DEPENDENCIES builtin_interfaces geometry_msgs std_msgs)
ament_package()
