"""What the tuners are asked to solve. Each problem is a function of the seed, which moves its optimum."""
