<?xml version="1.0" encoding="UTF-8"?>
<!-- As fastdds_udp.xml, for a node that receives large images, which UDP would lose. Each launch
     has other ports: a sender that outlives a killed node takes a new port of the same number for
     the broken one, and replaces it under its listener. -->
<profiles xmlns="http://www.eprosima.com/XMLSchemas/fastRTPS_Profiles">
  <transport_descriptors>
    <transport_descriptor>
      <transport_id>large_shared_memory</transport_id>
      <type>SHM</type>
      <segment_size>${BAXTER_DRL_SEGMENT_BYTES}</segment_size>
      <maxMessageSize>4194304</maxMessageSize>
    </transport_descriptor>
  </transport_descriptors>
  <participant profile_name="baxter_drl" is_default_profile="true">
    <rtps>
      <userTransports><transport_id>large_shared_memory</transport_id></userTransports>
      <port><offsetd3>${BAXTER_DRL_PORT_OFFSET}</offsetd3></port>
      <builtin>
        <discovery_config>
          <leaseAnnouncement><sec>0</sec><nanosec>250000000</nanosec></leaseAnnouncement>
        </discovery_config>
      </builtin>
    </rtps>
  </participant>
</profiles>
