"""Episodes, results and run directories: what nodes and reports need, without the learner."""
