# Integer loops: a sieve, Collatz steps and a product of matrices.

def count_primes(limit):
    is_prime = [True] * limit
    count = 0
    for n in range(2, limit):
        if is_prime[n]:
            count += 1
            for multiple in range(n + n, limit, n):
                is_prime[multiple] = False
    return count

def collatz_steps(n):
    for steps in range(1000):
        if n == 1:
            return steps
        n = n // 2 if n % 2 == 0 else 3 * n + 1
    return -1

def trace_of_square(size):
    m = [[(row * 31 + column * 17) % 101 for column in range(size)] for row in range(size)]
    trace = 0
    for row in range(size):
        for column in range(size):
            cell = 0
            for k in range(size):
                cell += m[row][k] * m[k][column]
            if row == column:
                trace += cell
    return trace

result = (count_primes(600000), max([collatz_steps(n) for n in range(1, 20000)]), trace_of_square(110))
print("result:", result)
