"""The batched environment, its rollout loop, and the Gymnasium interfaces."""
