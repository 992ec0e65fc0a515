<?xml version="1.0"?>
<!-- builtin:arm. Six axes with a spherical wrist, and a two-finger gripper. With all joints at 0 it is bent, clear of
     any singularity, and its open gripper points down. -->
<robot name="arm">
  <material name="shell"><color rgba="0.90 0.91 0.93 1"/></material>
  <material name="dark"><color rgba="0.16 0.17 0.20 1"/></material>
  <material name="steel"><color rgba="0.60 0.63 0.68 1"/></material>
  <material name="accent"><color rgba="0.96 0.45 0.14 1"/></material>

  <link name="base">
    <visual>
      <origin xyz="0 0 0.008"/>
      <geometry><cylinder radius="0.115" length="0.016"/></geometry><material name="dark"/>
    </visual>
    <visual>
      <origin xyz="0 0 0.024"/>
      <geometry><cylinder radius="0.092" length="0.016"/></geometry><material name="steel"/>
    </visual>
    <visual>
      <origin xyz="0 0 0.066"/>
      <geometry><cylinder radius="0.076" length="0.068"/></geometry><material name="shell"/>
    </visual>
    <visual>
      <origin xyz="0 0 0.104"/>
      <geometry><cylinder radius="0.072" length="0.008"/></geometry><material name="accent"/>
    </visual>
  </link>

  <joint name="shoulder_pan" type="revolute">
    <parent link="base"/><child link="shoulder"/>
    <origin xyz="0 0 0.108"/>
    <axis xyz="0 0 1"/>
    <limit lower="-3.1" upper="3.1" velocity="3" effort="120"/>
  </joint>
  <link name="shoulder">
    <visual>
      <origin xyz="0 0 0.046"/>
      <geometry><cylinder radius="0.07" length="0.092"/></geometry><material name="shell"/>
    </visual>
    <visual>
      <origin xyz="0 0 0.092"/>
      <geometry><sphere radius="0.07"/></geometry><material name="shell"/>
    </visual>
    <visual>
      <origin xyz="0 0.036 0.092" rpy="1.5707963267948966 0 0"/>
      <geometry><cylinder radius="0.07" length="0.072"/></geometry><material name="shell"/>
    </visual>
    <visual>
      <origin xyz="0 0.076 0.092" rpy="1.5707963267948966 0 0"/>
      <geometry><cylinder radius="0.064" length="0.008"/></geometry><material name="dark"/>
    </visual>
  </link>

  <joint name="shoulder_lift" type="revolute">
    <parent link="shoulder"/><child link="upper_arm"/>
    <origin xyz="0 0 0.092"/>
    <axis xyz="0 1 0"/>
    <limit lower="-1.9" upper="1.9" velocity="3" effort="120"/>
  </joint>
  <link name="upper_arm">
    <visual>
      <origin xyz="0 0.13 0" rpy="1.5707963267948966 0 0"/>
      <geometry><cylinder radius="0.068" length="0.1"/></geometry><material name="shell"/>
    </visual>
    <visual>
      <origin xyz="0 0.183 0" rpy="1.5707963267948966 0 0"/>
      <geometry><cylinder radius="0.06392" length="0.006"/></geometry><material name="accent"/>
    </visual>
    <visual>
      <origin xyz="0 0.188 0" rpy="1.5707963267948966 0 0"/>
      <geometry><cylinder radius="0.0544" length="0.016"/></geometry><material name="dark"/>
    </visual>
    <visual>
      <origin xyz="0 0.128 0.19"/>
      <geometry><cylinder radius="0.043" length="0.38"/></geometry><material name="shell"/>
    </visual>
    <visual>
      <origin xyz="0 0.128 0.19"/>
      <geometry><cylinder radius="0.045" length="0.16"/></geometry><material name="steel"/>
    </visual>
    <visual>
      <origin xyz="0 0.121 0.38" rpy="1.5707963267948966 0 0"/>
      <geometry><cylinder radius="0.056" length="0.106"/></geometry><material name="shell"/>
    </visual>
    <visual>
      <origin xyz="0 0.177 0.38" rpy="1.5707963267948966 0 0"/>
      <geometry><cylinder radius="0.05264" length="0.006"/></geometry><material name="accent"/>
    </visual>
    <visual>
      <origin xyz="0 0.182 0.38" rpy="1.5707963267948966 0 0"/>
      <geometry><cylinder radius="0.0448" length="0.016"/></geometry><material name="dark"/>
    </visual>
  </link>

  <joint name="elbow" type="revolute">
    <parent link="upper_arm"/><child link="forearm"/>
    <origin xyz="0 0 0.38"/>
    <axis xyz="0 1 0"/>
    <limit lower="-2.8" upper="1.2" velocity="3" effort="80"/>
  </joint>
  <link name="forearm">
    <visual>
      <origin xyz="0 0.064 0" rpy="1.5707963267948966 0 0"/>
      <geometry><cylinder radius="0.05" length="0.008"/></geometry><material name="dark"/>
    </visual>
    <visual>
      <origin xyz="0 0.005 0" rpy="1.5707963267948966 0 0"/>
      <geometry><cylinder radius="0.055" length="0.11"/></geometry><material name="shell"/>
    </visual>
    <visual>
      <origin xyz="0 -0.053 0" rpy="1.5707963267948966 0 0"/>
      <geometry><cylinder radius="0.0517" length="0.006"/></geometry><material name="accent"/>
    </visual>
    <visual>
      <origin xyz="0 -0.058 0" rpy="1.5707963267948966 0 0"/>
      <geometry><cylinder radius="0.044" length="0.016"/></geometry><material name="dark"/>
    </visual>
    <visual>
      <origin xyz="0.075 0 0" rpy="0 1.5707963267948966 0"/>
      <geometry><cylinder radius="0.042" length="0.15"/></geometry><material name="shell"/>
    </visual>
    <visual>
      <origin xyz="0.154 0 0" rpy="0 1.5707963267948966 0"/>
      <geometry><cylinder radius="0.039" length="0.008"/></geometry><material name="accent"/>
    </visual>
  </link>

  <joint name="wrist_roll" type="revolute">
    <parent link="forearm"/><child link="wrist"/>
    <origin xyz="0.158 0 0"/>
    <axis xyz="1 0 0"/>
    <limit lower="-3.1" upper="3.1" velocity="3.5" effort="25"/>
  </joint>
  <link name="wrist">
    <visual>
      <origin xyz="0.06 0 0" rpy="0 1.5707963267948966 0"/>
      <geometry><cylinder radius="0.036" length="0.12"/></geometry><material name="steel"/>
    </visual>
    <visual>
      <origin xyz="0.128 0 0" rpy="0 1.5707963267948966 0"/>
      <geometry><cylinder radius="0.046" length="0.028"/></geometry><material name="shell"/>
    </visual>
    <visual>
      <origin xyz="0.168 0.038 0"/>
      <geometry><box size="0.068 0.014 0.044"/></geometry><material name="shell"/>
    </visual>
    <visual>
      <origin xyz="0.202 0.04 0" rpy="1.5707963267948966 0 0"/>
      <geometry><cylinder radius="0.036" length="0.018"/></geometry><material name="shell"/>
    </visual>
    <visual>
      <origin xyz="0.202 0.051 0" rpy="1.5707963267948966 0 0"/>
      <geometry><cylinder radius="0.026" length="0.004"/></geometry><material name="accent"/>
    </visual>
    <visual>
      <origin xyz="0.168 -0.038 0"/>
      <geometry><box size="0.068 0.014 0.044"/></geometry><material name="shell"/>
    </visual>
    <visual>
      <origin xyz="0.202 -0.04 0" rpy="1.5707963267948966 0 0"/>
      <geometry><cylinder radius="0.036" length="0.018"/></geometry><material name="shell"/>
    </visual>
    <visual>
      <origin xyz="0.202 -0.051 0" rpy="1.5707963267948966 0 0"/>
      <geometry><cylinder radius="0.026" length="0.004"/></geometry><material name="accent"/>
    </visual>
  </link>

  <joint name="wrist_pitch" type="revolute">
    <parent link="wrist"/><child link="hand"/>
    <origin xyz="0.202 0 0"/>
    <axis xyz="0 1 0"/>
    <limit lower="-3.6" upper="0.45" velocity="3.5" effort="25"/>
  </joint>
  <link name="hand">
    <visual>
      <origin xyz="0 0 0" rpy="1.5707963267948966 0 0"/>
      <geometry><cylinder radius="0.033" length="0.06"/></geometry><material name="dark"/>
    </visual>
    <visual>
      <origin xyz="0 0 -0.03"/>
      <geometry><cylinder radius="0.028" length="0.06"/></geometry><material name="dark"/>
    </visual>
    <visual>
      <origin xyz="0 0 -0.062"/>
      <geometry><cylinder radius="0.034" length="0.016"/></geometry><material name="shell"/>
    </visual>
  </link>

  <joint name="tool_roll" type="revolute">
    <parent link="hand"/><child link="flange"/>
    <origin xyz="0 0 -0.07" rpy="0 3.141592653589793 0"/>
    <axis xyz="0 0 1"/>
    <limit lower="-6.2" upper="6.2" velocity="4" effort="15"/>
  </joint>
  <link name="flange">
    <visual>
      <origin xyz="0 0 0.003"/>
      <geometry><cylinder radius="0.031" length="0.006"/></geometry><material name="accent"/>
    </visual>
    <visual>
      <origin xyz="0 0 0.012"/>
      <geometry><cylinder radius="0.034" length="0.012"/></geometry><material name="steel"/>
    </visual>
    <visual>
      <origin xyz="0 0 0.036"/>
      <geometry><box size="0.048 0.116 0.036"/></geometry><material name="shell"/>
    </visual>
    <visual>
      <origin xyz="0 0 0.057"/>
      <geometry><box size="0.03 0.108 0.006"/></geometry><material name="dark"/>
    </visual>
  </link>

  <joint name="gripper" type="prismatic">
    <parent link="flange"/><child link="left_finger"/>
    <origin xyz="0 0.04 0.06"/>
    <axis xyz="0 -1 0"/>
    <limit lower="0" upper="0.04" velocity="0.1" effort="40"/>
  </joint>
  <link name="left_finger">
    <visual>
      <origin xyz="0 0.007 0.008"/>
      <geometry><box size="0.026 0.014 0.016"/></geometry><material name="steel"/>
    </visual>
    <visual>
      <origin xyz="0 0.008 0.04"/>
      <geometry><box size="0.018 0.008 0.06"/></geometry><material name="dark"/>
    </visual>
    <visual>
      <origin xyz="0 0.002 0.052"/>
      <geometry><box size="0.018 0.004 0.036"/></geometry><material name="accent"/>
    </visual>
  </link>

  <joint name="gripper_mimic" type="prismatic">
    <parent link="flange"/><child link="right_finger"/>
    <origin xyz="0 -0.04 0.06"/>
    <axis xyz="0 1 0"/>
    <limit lower="0" upper="0.04" velocity="0.1" effort="40"/>
    <mimic joint="gripper"/>
  </joint>
  <link name="right_finger">
    <visual>
      <origin xyz="0 -0.007 0.008"/>
      <geometry><box size="0.026 0.014 0.016"/></geometry><material name="steel"/>
    </visual>
    <visual>
      <origin xyz="0 -0.008 0.04"/>
      <geometry><box size="0.018 0.008 0.06"/></geometry><material name="dark"/>
    </visual>
    <visual>
      <origin xyz="0 -0.002 0.052"/>
      <geometry><box size="0.018 0.004 0.036"/></geometry><material name="accent"/>
    </visual>
  </link>

  <joint name="tool_point" type="fixed">
    <parent link="flange"/><child link="tool"/>
    <origin xyz="0 0 0.115"/>
  </joint>
  <link name="tool"/>
</robot>
