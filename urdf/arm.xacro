<?xml version="1.0"?>
<robot xmlns:xacro="http://www.ros.org/wiki/xacro">
  <xacro:macro name="segment"
               params="side:=^ joint parent child xyz rpy lower upper effort speed file kg centre moments **shape">
    <joint name="${side}_${joint}" type="revolute">
      <parent link="${side}_${parent}"/>
      <child link="${side}_${child}"/>
      <origin xyz="${xyz}" rpy="${rpy}"/>
      <axis xyz="0 0 1"/>
      <limit lower="${lower}" upper="${upper}" effort="${effort}" velocity="${speed}"/>
    </joint>
    <link name="${side}_${child}">
      <xacro:mesh file="${file}"/>
      <xacro:mass kg="${kg}" xyz="${centre}" moments="${moments}"/>
      <xacro:insert_block name="shape"/>
    </link>
  </xacro:macro>

  <xacro:macro name="arm" params="side sign">
    <xacro:property name="roll" value="${pi/2} 0 ${pi/2}"/>
    <xacro:property name="pitch" value="${-pi/2} ${-pi/2} 0"/>

    <link name="${side}_arm_mount"/>
    <xacro:fix parent="torso" child="${side}_arm_mount"
               xyz="0.024645 ${sign*0.219645} 0.118588" rpy="0 0 ${sign*0.7854}"/>
    <xacro:segment joint="s0" parent="arm_mount" child="upper_shoulder" xyz="0.055695 0 0.011038" rpy="0 0 0"
                   lower="-1.70168" upper="1.70168" effort="50" speed="1.5" file="upper_shoulder/S0.DAE"
                   kg="5.700" centre="0.01783 0.00086 0.19127" moments="0.0471 0.0377 0.0360"><shape/></xacro:segment>
    <xacro:segment joint="s1" parent="upper_shoulder" child="lower_shoulder" xyz="0.069 0 0.27035" rpy="${-pi/2} 0 0"
                   lower="-2.147" upper="1.047" effort="50" speed="1.5" file="lower_shoulder/S1.DAE"
                   kg="3.227" centre="0.06845 0.00269 -0.00529" moments="0.0118 0.0279 0.0208"><shape/></xacro:segment>
    <xacro:segment joint="e0" parent="lower_shoulder" child="upper_elbow" xyz="0.102 0 0" rpy="${roll}"
                   lower="-3.05418" upper="3.05418" effort="50" speed="1.5" file="upper_elbow/E0.DAE"
                   kg="4.313" centre="-0.00276 0.00132 0.18086" moments="0.0266 0.0284 0.0125"><shape/></xacro:segment>
    <xacro:segment joint="e1" parent="upper_elbow" child="lower_elbow" xyz="0.069 0 0.26242" rpy="${pitch}"
                   lower="-0.05" upper="2.618" effort="50" speed="1.5" file="lower_elbow/E1.DAE"
                   kg="2.072" centre="0.02611 0.00159 -0.01117" moments="0.0071 0.0132 0.0093"><shape/></xacro:segment>
    <xacro:segment joint="w0" parent="lower_elbow" child="upper_forearm" xyz="0.10359 0 0" rpy="${roll}"
                   lower="-3.059" upper="3.059" effort="15" speed="4" file="upper_forearm/W0.DAE"
                   kg="2.247" centre="-0.00168 0.0046 0.13952" moments="0.0167 0.0168 0.0037"><shape/></xacro:segment>
    <xacro:segment joint="w1" parent="upper_forearm" child="lower_forearm" xyz="0.01 0 0.2707" rpy="${pitch}"
                   lower="-1.5708" upper="2.094" effort="15" speed="4" file="lower_forearm/W1.DAE"
                   kg="1.610" centre="0.06041 0.00697 0.006" moments="0.0039 0.0070 0.0055"><shape/></xacro:segment>
    <!-- The wrist carries the mass of the hand and the gripper's body too. -->
    <xacro:segment joint="w2" parent="lower_forearm" child="wrist" xyz="0.115975 0 0" rpy="${roll}"
                   lower="-3.059" upper="3.059" effort="15" speed="4" file="wrist/W2.DAE"
                   kg="0.842" centre="0.003 0 0.079" moments="0.0032 0.0032 0.0008">
      <shape>
        <collision>
          <origin xyz="0 0 0.015"/>
          <geometry><cylinder radius="0.057" length="0.2"/></geometry>
        </collision>
      </shape>
    </xacro:segment>

    <link name="${side}_hand"/>
    <xacro:fix parent="${side}_wrist" child="${side}_hand" xyz="0 0 0.11355"/>
    <link name="${side}_hand_camera"/>
    <xacro:fix parent="${side}_hand" child="${side}_hand_camera" xyz="0.03825 0.012 0.015355" rpy="0 0 ${-pi/2}"/>
  </xacro:macro>
</robot>
