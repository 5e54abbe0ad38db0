# The task. A file given as `config` needs only the keys that it changes.
# Lengths are in metres and angles in radians, unless a key says otherwise. Positions are in the
# robot's base frame: x ahead, y to its left, z up.
version: 2
task:
  level: standard
  # The clearance is on each side of the peg, and the chamfer is at the bore's mouth, at 45 degrees.
  # Each part starts turned by up to turn_degrees.
  levels:
    loose: {clearance: 0.008, chamfer: 0, turn_degrees: 0}
    standard: {clearance: 0.004, chamfer: 0, turn_degrees: 30}
    tight: {clearance: 0.001, chamfer: 0.001, turn_degrees: 45}

  # onboard is Baxter's own: springs, a deadband, collision avoidance and the squish stop. ideal has
  # none of them. It is for ablations, and its policies are refused on the robot.
  controller: onboard
  # The origins of the joints SIDE_torso_arm_mount in the robot's own robot_description. These are
  # the mean of two real robots'.
  arm_mounts:
    left: {xyz: [0.02546, 0.21975, 0.10835], rpy: [0.0017, 0.0068, 0.783]}
    right: {xyz: [0.02546, -0.21975, 0.10835], rpy: [-0.0017, 0.0068, -0.783]}
  # From real robots' parameters. The radii are of spheres around the collision blocks of the upper
  # forearm, the lower forearm, the wrist and the hand.
  protections:
    squish_force: 16  # N
    block_radii: [0.1342, 0.1201, 0.1217, 0.102]
    high_speed_radius: 0.2
    torso_radius: 0.27
  # What calibrate measures: {gains: 1, lags: 0, dead_times: 0, deadbands: 0, image_latency: 0}, in s
  # and rad/s. The first four take one number or 14. null is a robot within the ranges of rough.
  dynamics: null

  table: {height: -0.175, centre: [0.78, 0.0], size: [0.9, 1.4], colour: [0.72, 0.66, 0.56]}

  # A part's frame is on the table under its handle, with x towards its mating end.
  socket:  # the left arm's
    colour: [0.15, 0.35, 0.85]
    density: 600  # kg/m3
    # A file from import-parts, in place of the boxes, the cylinders and the bore. The next two keys,
    # and grasp.contacts, are for such a part: docs/parts.md explains them.
    shape: null
    roll_degrees: 0
    supports: []
    boxes:
      - {centre: [0.0, 0.0, 0.022], size: [0.06, 0.025, 0.044]}
      - {centre: [0.0435, 0.0, 0.022], size: [0.027, 0.02, 0.02]}
    cylinders: []  # each is {centre: [x, y, z], axis: x, diameter: 0.02, length: 0.05}
    # Square or round. The level's clearance is added on each side of the width.
    bore: {shape: square, width: 0.02, depth: 0.04, wall: 0.003}
    mate: [0.1, 0.0, 0.022]  # the middle of the bore's mouth
    # The hand leans away from the mating end, so that the robot's collision blocks stay apart.
    # The fingers are the narrow or the wide extended ones, in slot 1 (innermost) to 4.
    grasp: {point: [0.0, 0.0, 0.02], width: 0.025, lean_degrees: 24, fingers: narrow, slot: 2, contacts: null}
    start: {centre: [0.62, 0.27], size: [0.2, 0.1]}
  peg:  # the right arm's
    colour: [0.9, 0.3, 0.12]
    density: 600
    shape: null
    roll_degrees: 0
    supports: []
    boxes:
      - {centre: [0.0, 0.0, 0.022], size: [0.06, 0.025, 0.044]}
      - {centre: [0.065, 0.0, 0.022], size: [0.07, 0.02, 0.02]}
    cylinders: []
    mate: [0.1, 0.0, 0.022]  # the middle of the tip
    grasp: {point: [0.0, 0.0, 0.02], width: 0.025, lean_degrees: 24, fingers: narrow, slot: 2, contacts: null}
    start: {centre: [0.62, -0.27], size: [0.2, 0.1]}

  assembly:
    point: [0.62, 0.0, 0.085]  # where the expert joins the parts; z is above the table
    depth: 0.025               # how far the peg must be inside the bore
    fit: null                  # of two shapes, as import-parts measures it

  # null starts the hands 0.153 above the table, at any table.height. Seven angles (s0 s1 e0 e1 w0
  # w1 w2) fix the left arm's pose instead, whatever the table. The right arm mirrors the left.
  start_pose: null
  start_shift: [0, 0, 0]  # moves the left hand from where null puts it, and the right one in mirror
  workspace: {low: [0.38, -0.52, -0.02], high: [0.88, 0.52, 0.4]}  # for both hands; z is above the table
  max_steps: 600

  limits:
    hand_speed: 0.25         # m/s
    joint_acceleration: 4.0  # rad/s2
    look_ahead: 0.3          # s; no command may reach an obstacle sooner, after the arm's coasting

  pace:  # the expert's gains; these suit a lagging robot and a student that sees through cameras
    reach: 3.0             # 1/s, as are the next three
    descent: 3.9
    turn: 3.0
    carry: 2.6
    damping: 0.45          # of a hand's measured velocity, which is taken off its command
    table: 1.0             # of the speed towards the table that the limiter allows
    closing_height: 0.007  # above the grasp
    closing_offset: 0.45   # of the clearance that open fingers leave on each side of the handle
    clear: 0.012           # above the table, from where a part is carried at full speed
    waiting: 0.06          # between the parts until both are held
    stride: 0.029          # by which the parts' goals lead them as they meet

  camera: {pixels: 96, view_degrees: 51}  # the policy's square pinhole; Baxter's 640 x 400 mode covers 53
  camera_mounts:  # each hand camera's shift and rotation from its pose in urdf/, in its own frame
    left: {shift: [0, 0, 0], rpy: [0, 0, 0]}
    right: {shift: [0, 0, 0], rpy: [0, 0, 0]}

  reward:  # the most that each term can pay in one episode
    grasp_approach: 1.0
    grasp: 2.0
    assembly_approach: 2.0
    hover: 1.0
    finish: 10.0
    workspace_penalty: -5.0
    drop_penalty: -5.0
  own_rewards: []  # each is {function: "module:name", weight: 1}, and is paid at every tick
