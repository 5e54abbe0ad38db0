rosbag2_bagfile_information:
  compression_format: ''
  compression_mode: ''
  custom_data:
    baxter_drl_format: '1'
  duration:
    nanoseconds: 2000000009
  files:
  - duration:
      nanoseconds: 2000000009
    message_count: 252
    path: episode_0001.mcap
    starting_time:
      nanoseconds_since_epoch: 1799388463961734217
  message_count: 252
  relative_file_paths:
  - episode_0001.mcap
  ros_distro: jazzy
  starting_time:
    nanoseconds_since_epoch: 1799388463961734217
  storage_identifier: mcap
  topics_with_message_count:
  - message_count: 1
    topic_metadata:
      name: /replay/about
      offered_qos_profiles:
      - avoid_ros_namespace_conventions: false
        deadline:
          nsec: 0
          sec: 0
        depth: 10
        durability: transient_local
        history: keep_last
        lifespan:
          nsec: 0
          sec: 0
        liveliness: automatic
        liveliness_lease_duration:
          nsec: 0
          sec: 0
        reliability: reliable
      serialization_format: cdr
      type: std_msgs/msg/String
      type_description_hash: 
        RIHS01_df668c740482bbd48fb39d76a70dfd4bd59db1288021743503259e948f6b1a18
  - message_count: 21
    topic_metadata:
      name: /replay/episode
      offered_qos_profiles:
      - avoid_ros_namespace_conventions: false
        deadline:
          nsec: 0
          sec: 0
        depth: 10
        durability: transient_local
        history: keep_last
        lifespan:
          nsec: 0
          sec: 0
        liveliness: automatic
        liveliness_lease_duration:
          nsec: 0
          sec: 0
        reliability: reliable
      serialization_format: cdr
      type: baxter_drl_msgs/msg/Episode
      type_description_hash: 
        RIHS01_f42ec035fa3a341e133f3d40602a6c31cbe5dc8a56533e7adaf36e3269bc4354
  - message_count: 21
    topic_metadata:
      name: /replay/observation/joints
      offered_qos_profiles:
      - avoid_ros_namespace_conventions: false
        deadline:
          nsec: 0
          sec: 0
        depth: 10
        durability: transient_local
        history: keep_last
        lifespan:
          nsec: 0
          sec: 0
        liveliness: automatic
        liveliness_lease_duration:
          nsec: 0
          sec: 0
        reliability: reliable
      serialization_format: cdr
      type: baxter_drl_msgs/msg/JointHistory
      type_description_hash: 
        RIHS01_b018efb166f1487e8fb99e77d81a514f1100cb90814971c9a98c6c8f1a1c2466
  - message_count: 21
    topic_metadata:
      name: /replay/recorded/robot/joint_states
      offered_qos_profiles:
      - avoid_ros_namespace_conventions: false
        deadline:
          nsec: 0
          sec: 0
        depth: 10
        durability: transient_local
        history: keep_last
        lifespan:
          nsec: 0
          sec: 0
        liveliness: automatic
        liveliness_lease_duration:
          nsec: 0
          sec: 0
        reliability: reliable
      serialization_format: cdr
      type: sensor_msgs/msg/JointState
      type_description_hash: 
        RIHS01_a13ee3a330e346c9d87b5aa18d24e11690752bd33a0350f11c5882bc9179260e
  - message_count: 21
    topic_metadata:
      name: /replay/cameras/left_hand_camera/camera_info
      offered_qos_profiles:
      - avoid_ros_namespace_conventions: false
        deadline:
          nsec: 0
          sec: 0
        depth: 10
        durability: transient_local
        history: keep_last
        lifespan:
          nsec: 0
          sec: 0
        liveliness: automatic
        liveliness_lease_duration:
          nsec: 0
          sec: 0
        reliability: reliable
      serialization_format: cdr
      type: sensor_msgs/msg/CameraInfo
      type_description_hash: 
        RIHS01_b3dfd68ff46c9d56c80fd3bd4ed22c7a4ddce8c8348f2f59c299e73118e7e275
  - message_count: 21
    topic_metadata:
      name: /replay/cameras/left_hand_camera/image
      offered_qos_profiles:
      - avoid_ros_namespace_conventions: false
        deadline:
          nsec: 0
          sec: 0
        depth: 10
        durability: transient_local
        history: keep_last
        lifespan:
          nsec: 0
          sec: 0
        liveliness: automatic
        liveliness_lease_duration:
          nsec: 0
          sec: 0
        reliability: reliable
      serialization_format: cdr
      type: sensor_msgs/msg/Image
      type_description_hash: 
        RIHS01_d31d41a9a4c4bc8eae9be757b0beed306564f7526c88ea6a4588fb9582527d47
  - message_count: 21
    topic_metadata:
      name: /replay/cameras/right_hand_camera/camera_info
      offered_qos_profiles:
      - avoid_ros_namespace_conventions: false
        deadline:
          nsec: 0
          sec: 0
        depth: 10
        durability: transient_local
        history: keep_last
        lifespan:
          nsec: 0
          sec: 0
        liveliness: automatic
        liveliness_lease_duration:
          nsec: 0
          sec: 0
        reliability: reliable
      serialization_format: cdr
      type: sensor_msgs/msg/CameraInfo
      type_description_hash: 
        RIHS01_b3dfd68ff46c9d56c80fd3bd4ed22c7a4ddce8c8348f2f59c299e73118e7e275
  - message_count: 21
    topic_metadata:
      name: /replay/cameras/right_hand_camera/image
      offered_qos_profiles:
      - avoid_ros_namespace_conventions: false
        deadline:
          nsec: 0
          sec: 0
        depth: 10
        durability: transient_local
        history: keep_last
        lifespan:
          nsec: 0
          sec: 0
        liveliness: automatic
        liveliness_lease_duration:
          nsec: 0
          sec: 0
        reliability: reliable
      serialization_format: cdr
      type: sensor_msgs/msg/Image
      type_description_hash: 
        RIHS01_d31d41a9a4c4bc8eae9be757b0beed306564f7526c88ea6a4588fb9582527d47
  - message_count: 21
    topic_metadata:
      name: /replay/simulator/ground_truth
      offered_qos_profiles:
      - avoid_ros_namespace_conventions: false
        deadline:
          nsec: 0
          sec: 0
        depth: 10
        durability: transient_local
        history: keep_last
        lifespan:
          nsec: 0
          sec: 0
        liveliness: automatic
        liveliness_lease_duration:
          nsec: 0
          sec: 0
        reliability: reliable
      serialization_format: cdr
      type: baxter_drl_msgs/msg/GroundTruth
      type_description_hash: 
        RIHS01_a23a85c388e65432b9f8f285c594fbf267489ecb6ba6d744fdd319667df929ab
  - message_count: 21
    topic_metadata:
      name: /replay/recorded/action
      offered_qos_profiles:
      - avoid_ros_namespace_conventions: false
        deadline:
          nsec: 0
          sec: 0
        depth: 10
        durability: transient_local
        history: keep_last
        lifespan:
          nsec: 0
          sec: 0
        liveliness: automatic
        liveliness_lease_duration:
          nsec: 0
          sec: 0
        reliability: reliable
      serialization_format: cdr
      type: baxter_drl_msgs/msg/Action
      type_description_hash: 
        RIHS01_b11286342f75955ba6eb953ef81654525f087683598c332cc1f2dd9e2aadceb1
  - message_count: 21
    topic_metadata:
      name: /replay/recorded/part_poses
      offered_qos_profiles:
      - avoid_ros_namespace_conventions: false
        deadline:
          nsec: 0
          sec: 0
        depth: 10
        durability: transient_local
        history: keep_last
        lifespan:
          nsec: 0
          sec: 0
        liveliness: automatic
        liveliness_lease_duration:
          nsec: 0
          sec: 0
        reliability: reliable
      serialization_format: cdr
      type: baxter_drl_msgs/msg/PartPoses
      type_description_hash: 
        RIHS01_590f318a4c80316e88390a93f893c43623c13fff59efb4ad61c3c2cc7b92fdb8
  - message_count: 21
    topic_metadata:
      name: /replay/recorded/progress
      offered_qos_profiles:
      - avoid_ros_namespace_conventions: false
        deadline:
          nsec: 0
          sec: 0
        depth: 10
        durability: transient_local
        history: keep_last
        lifespan:
          nsec: 0
          sec: 0
        liveliness: automatic
        liveliness_lease_duration:
          nsec: 0
          sec: 0
        reliability: reliable
      serialization_format: cdr
      type: baxter_drl_msgs/msg/Progress
      type_description_hash: 
        RIHS01_e39b02e54b63b51bf48ab8723e8ed69ece103f9bb9ca2e8a3c479979f7985130
  - message_count: 20
    topic_metadata:
      name: /replay/recorded/guard/state
      offered_qos_profiles:
      - avoid_ros_namespace_conventions: false
        deadline:
          nsec: 0
          sec: 0
        depth: 10
        durability: transient_local
        history: keep_last
        lifespan:
          nsec: 0
          sec: 0
        liveliness: automatic
        liveliness_lease_duration:
          nsec: 0
          sec: 0
        reliability: reliable
      serialization_format: cdr
      type: baxter_drl_msgs/msg/GuardState
      type_description_hash: 
        RIHS01_b7902e97df41937ea7de8e1929cf571a4c33609fda402cb0696d17c130af7c14
  version: 9
