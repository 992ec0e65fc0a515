<?xml version="1.0"?>
<!-- Each kind of joint, shape and mesh path. -->
<robot name="seed">
  <material name="red"><color rgba="1 0 0 1"/></material>
  <link name="a"><visual><geometry><mesh filename="package://files/meshes/part.obj" scale="1 1 1"/></geometry></visual></link>
  <link name="b"><visual><origin xyz="0 0 1" rpy="0 1 0"/><geometry><mesh filename="meshes\part.dae"/></geometry><material name="red"/></visual></link>
  <link name="c"><visual><geometry><mesh filename="file://meshes/%70art.obj"/></geometry></visual></link>
  <link name="d"><visual><geometry><box size="1 1 1"/></geometry></visual></link>
  <link name="e"><visual><geometry><cylinder radius="1" length="2"/></geometry></visual></link>
  <joint name="j" type="revolute"><parent link="a"/><child link="b"/><axis xyz="0 0 1"/><limit lower="-1" upper="1" velocity="2"/></joint>
  <joint name="k" type="prismatic"><parent link="b"/><child link="c"/><limit lower="0" upper="1" velocity="1"/><mimic joint="j" multiplier="0.5" offset="0.1"/></joint>
  <joint name="l" type="continuous"><parent link="c"/><child link="d"/><origin xyz="1 0 0"/></joint>
  <joint name="m" type="fixed"><parent link="a"/><child link="e"/></joint>
</robot>
