<?xml version="1.0"?>
<!-- Baxter with electric grippers: extended fingers, by default narrow and in slot 2, and paddle tips.
     The figures are Rethink Robotics' (BSD-3-Clause). The meshes come from example-robot-data. -->
<robot name="baxter" xmlns:xacro="http://www.ros.org/wiki/xacro">
  <xacro:arg name="meshes" default="package://example-robot-data/robots/baxter_description/meshes"/>
  <!-- The kind, a tip's sideways offset from its mount, and the closed and the open gap. -->
  <xacro:arg name="left_fingers" default="narrow 0.01725 0.016 0.057666"/>
  <xacro:arg name="right_fingers" default="narrow 0.01725 0.016 0.057666"/>

  <xacro:macro name="mesh" params="file rpy:='0 0 0' xyz:='0 0 0'">
    <visual>
      <origin xyz="${xyz}" rpy="${rpy}"/>
      <geometry><mesh filename="$(arg meshes)/${file}"/></geometry>
    </visual>
  </xacro:macro>

  <xacro:macro name="mass" params="kg xyz moments">
    <xacro:property name="i" value="${moments.split()}"/>
    <inertial>
      <origin xyz="${xyz}"/>
      <mass value="${kg}"/>
      <inertia ixx="${i[0]}" iyy="${i[1]}" izz="${i[2]}" ixy="0" ixz="0" iyz="0"/>
    </inertial>
  </xacro:macro>

  <xacro:macro name="fix" params="parent child xyz rpy:='0 0 0'">
    <joint name="${child}_fixed" type="fixed">
      <parent link="${parent}"/>
      <child link="${child}"/>
      <origin xyz="${xyz}" rpy="${rpy}"/>
    </joint>
  </xacro:macro>

  <xacro:include filename="arm.xacro"/>
  <xacro:include filename="gripper.xacro"/>

  <link name="base"/>
  <link name="torso">
    <xacro:mesh file="torso/base_link.DAE"/>
    <xacro:mesh file="base/PEDESTAL.DAE"/>
    <xacro:mesh file="head/H0.DAE" xyz="0.06 0 0.69553"/>
    <xacro:mass kg="35.336" xyz="0 0 0" moments="1.849 1.663 0.802"/>
  </link>
  <xacro:fix parent="base" child="torso" xyz="0 0 0"/>
  <link name="screen">
    <xacro:mesh file="head/H1.DAE" xyz="0 -0.00953 -0.0347" rpy="0 ${-pi/2} 0"/>
    <xacro:mass kg="0.44" xyz="0 0 0" moments="0.004 0.0028 0.0015"/>
  </link>
  <xacro:fix parent="torso" child="screen" xyz="0.1827 0 0.686" rpy="1.75057 0 ${pi/2}"/>

  <xacro:arm side="left" sign="1"/>
  <xacro:gripper side="left" prefix="l_gripper" fingers="$(arg left_fingers)"/>
  <xacro:arm side="right" sign="-1"/>
  <xacro:gripper side="right" prefix="r_gripper" fingers="$(arg right_fingers)"/>
</robot>
