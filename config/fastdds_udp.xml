<?xml version="1.0" encoding="UTF-8"?>
<!-- A node with this profile receives only over UDP. Whoever sends to a shared-memory port takes its
     lock, and waits for a second if the port's owner was paused or killed while holding it.
     By default a node announces itself every 3 s, and a second guard could go unseen that long. -->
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
      <defaultUnicastLocatorList><locator><udpv4/></locator></defaultUnicastLocatorList>
      <builtin>
        <discovery_config>
          <leaseAnnouncement><sec>0</sec><nanosec>250000000</nanosec></leaseAnnouncement>
        </discovery_config>
      </builtin>
    </rtps>
  </participant>
</profiles>
