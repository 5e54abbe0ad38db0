# Written by baxter-drl import-parts. Lengths are in metres. docs/parts.md explains each key.
# A part's frame is on the table, with z up and x towards the other part.
version: 2
task:
  socket:
    shape: socket.safetensors
    colour: [0.15, 0.35, 0.85]
    roll_degrees: -180.0 # of the shape about x, at the start
    mate: [0.03556, 0.0, 0.04112] # where the parts first engage
    supports: [-0.0439, 0.0321] # x of the fixture's posts; none for a part that stands by itself
    grasp:
      point: [0.0, 0.0, 0.0301]
      width: 0.028
      lean_degrees: 32
      fingers: narrow # mount these on the gripper
      slot: 2
      contacts: [-0.0204, 0.0066] # x of the surface that the pads press
    density: 600.0 # kg/m3
    start: # on the table
      centre: [0.578, 0.27]
      size: [0.2, 0.1]
  peg:
    shape: peg.safetensors
    colour: [0.9, 0.3, 0.12]
    roll_degrees: -180.0 # of the shape about x, at the start
    mate: [0.04981, 0.0, 0.03961] # where the parts first engage
    supports: [-0.0343, 0.0325] # x of the fixture's posts; none for a part that stands by itself
    grasp:
      point: [0.0, 0.0, 0.0277]
      width: 0.022
      lean_degrees: 24
      fingers: narrow # mount these on the gripper
      slot: 1
      contacts: [-0.0188, 0.0082] # x of the surface that the pads press
    density: 600.0 # kg/m3
    start: # on the table
      centre: [0.578, -0.27]
      size: [0.2, 0.1]
  assembly:
    depth: 0.0158
    fit: # measured on the meshes
      clearance: 0.0008
      depth: 0.01754
      standoff: 0.00146
      symmetry: 2 # equivalent poses in one turn; 0 for any angle
    point: [0.578, 0.0, 0.088]
  pace:
    waiting: 0.06 # between the parts, until both are held
  start_shift: [-0.042, 0.0, 0.0] # of the hands, to be above the start areas
