<?xml version="1.0"?>
<robot xmlns:xacro="http://www.ros.org/wiki/xacro">
  <!-- A pad touches the part through small spheres: under DART, flat pads let a held part swing. -->
  <xacro:macro name="pad" params="offset:=^ sign x z">
    <collision>
      <origin xyz="${x} ${sign*(offset - 0.00475)} ${0.1127 + z}"/>
      <geometry><sphere radius="0.003"/></geometry>
    </collision>
  </xacro:macro>

  <xacro:macro name="finger" params="kind:=^ offset:=^ name sign **rest">
    <xacro:property name="turn" value="0 0 ${pi if sign > 0 else 0}"/>
    <link name="${name}">
      <xacro:mesh file="electric_gripper/fingers/extended_${kind}.DAE" rpy="${turn}"/>
      <xacro:mesh file="electric_gripper/fingers/paddle_tip.DAE" rpy="${turn}" xyz="0 ${sign*offset} 0.1127"/>
      <xacro:mass kg="0.03" xyz="0 ${sign*(offset - 0.00225)} 0.07" moments="4e-5 4e-5 5e-6"/>
      <collision>
        <origin xyz="0 ${sign*offset} 0.056"/>
        <geometry><box size="0.009 0.012 0.112"/></geometry>
      </collision>
      <collision>
        <origin xyz="0 ${sign*(offset - 0.00325)} 0.0977"/>
        <geometry><box size="0.041 0.006 0.036"/></geometry>
      </collision>
      <xacro:insert_block name="rest"/>
    </link>
  </xacro:macro>

  <xacro:macro name="slide" params="side:=^ offset:=^ closed:=^ travel:=^ name sign **mimic">
    <joint name="${name}_joint" type="prismatic">
      <parent link="${side}_gripper_base"/>
      <child link="${name}"/>
      <origin xyz="0 ${sign*(closed/2 + 0.00775 - offset)} 0.02"/>
      <axis xyz="0 1 0"/>
      <limit lower="${min(0, sign*travel)}" upper="${max(0, sign*travel)}" effort="20" velocity="5"/>
      <xacro:insert_block name="mimic"/>
    </joint>
  </xacro:macro>

  <xacro:macro name="gripper" params="side prefix fingers">
    <xacro:property name="kind" value="${fingers.split()[0]}"/>
    <xacro:property name="offset" value="${float(fingers.split()[1])}"/>
    <xacro:property name="closed" value="${float(fingers.split()[2])}"/>
    <xacro:property name="travel" value="${(float(fingers.split()[3]) - closed)/2}"/>
    <link name="${side}_gripper_base">
      <xacro:mesh file="electric_gripper/electric_gripper_base.DAE" rpy="${-pi/2} ${pi} 0"/>
      <xacro:mass kg="0.001" xyz="0 0 0" moments="1e-6 1e-6 1e-6"/>
      <collision>
        <geometry><box size="0.055 0.105 0.052"/></geometry>
      </collision>
    </link>
    <xacro:fix parent="${side}_hand" child="${side}_gripper_base" xyz="0 0 0.025"/>
    <link name="${side}_gripper"/>
    <xacro:fix parent="${side}_gripper_base" child="${side}_gripper" xyz="0 0 0.1327"/>

    <xacro:finger name="${prefix}_l_finger" sign="1">
      <pads>
        <xacro:pad sign="1" x="-0.014" z="0"/>
        <xacro:pad sign="1" x="0.014" z="0"/>
        <xacro:pad sign="1" x="0" z="-0.016"/>
      </pads>
    </xacro:finger>
    <xacro:slide name="${prefix}_l_finger" sign="1"><none/></xacro:slide>
    <xacro:finger name="${prefix}_r_finger" sign="-1">
      <pads><xacro:pad sign="-1" x="0" z="-0.006"/></pads>
    </xacro:finger>
    <xacro:slide name="${prefix}_r_finger" sign="-1">
      <follows><mimic joint="${prefix}_l_finger_joint" multiplier="-1"/></follows>
    </xacro:slide>
  </xacro:macro>
</robot>
