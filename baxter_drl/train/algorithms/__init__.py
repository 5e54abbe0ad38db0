"""The learning algorithms: DAgger, PPO and the Muon optimiser."""
