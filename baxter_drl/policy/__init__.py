"""The network, the policy file and inference."""
