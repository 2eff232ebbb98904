"""Times PyTorch's flash attention, as the peer of `gpu.cpp attention`."""

import statistics
import time

import torch  # type: ignore[import-not-found]

CALLS = 10


def sample(q: torch.Tensor, k: torch.Tensor, v: torch.Tensor) -> float:
    """Milliseconds for each call."""
    start = time.perf_counter()
    for _ in range(CALLS):
        torch.nn.functional.scaled_dot_product_attention(q, k, v)
    torch.cuda.synchronize()
    return (time.perf_counter() - start) * 1000 / CALLS


def main() -> None:
    q, k, v = torch.randn(3, 4, 32, 4096, 128, device="cuda", dtype=torch.bfloat16)
    attention = torch.nn.attention
    with attention.sdpa_kernel(attention.SDPBackend.FLASH_ATTENTION):
        times = [sample(q, k, v) for _ in range(12)]
    print(f"The same by PyTorch {torch.__version__}: {statistics.median(times[3:]):.3f} ms")


if __name__ == "__main__":
    main()
