"""Fit y = w * x by gradient descent."""

POINTS = [(1.0, 3.0), (2.0, 6.0), (3.0, 9.0)]

weight = 0.0
for _ in range(200):
    gradient = sum(2 * (weight * x - y) * x for x, y in POINTS) / len(POINTS)
    weight += 0.05 * gradient

assert abs(weight - 3) < 0.001, f"training diverged: the weight is {weight:.3g}"
print(f"converged: the weight is {weight:.2f}")
