#include <cublas_v2.h>
#include <cusparse.h>

#include <cub/version.cuh>
#include <stdexcept>
#include <type_traits>

#include "../algorithms/cub_scratch.cuh"
#include "peers.hpp"

namespace bench::peers {
namespace {

void check(cusparseStatus_t status) {
  if (status != CUSPARSE_STATUS_SUCCESS) throw std::runtime_error(cusparseGetErrorString(status));
}

void check(cublasStatus_t status) {
  if (status != CUBLAS_STATUS_SUCCESS) throw std::runtime_error(cublasGetStatusString(status));
}

template <class T>
constexpr cudaDataType type_of = std::is_same_v<T, float> ? CUDA_R_32F : CUDA_R_64F;

enum Number { rr, pq, next_rr, step, minus_step };

template <class T>
__global__ void find_step(T* numbers) {
  numbers[step] = numbers[rr] / numbers[pq];
  numbers[minus_step] = -numbers[step];
}

template <class T>
__global__ void find_turn(T* numbers) {
  numbers[step] = numbers[next_rr] / numbers[rr];
  numbers[minus_step] = 1;
  numbers[rr] = numbers[next_rr];
}

}  // namespace

std::string versions() {
  const auto spelt = [](int major, int minor) {
    return std::to_string(major) + "." + std::to_string(minor);
  };
  return "CUB " + spelt(CUB_MAJOR_VERSION, CUB_MINOR_VERSION) + ", cuSPARSE " +
         spelt(CUSPARSE_VER_MAJOR, CUSPARSE_VER_MINOR);
}

// The handles and descriptors last as long as the program.
template <class T>
Run multiply(Stream stream, const Csr<T>& matrix, const T* in, T* out, int width, int algorithm) {
  static constexpr T one = 1, zero = 0;
  constexpr auto plain = CUSPARSE_OPERATION_NON_TRANSPOSE;
  cusparseHandle_t handle{};
  check(cusparseCreate(&handle));
  check(cusparseSetStream(handle, stream));
  cusparseConstSpMatDescr_t a{};
  check(cusparseCreateConstCsr(&a, matrix.rows, matrix.columns, matrix.count, matrix.offsets,
                               matrix.indices, matrix.values, CUSPARSE_INDEX_32I,
                               CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO, type_of<T>));
  const auto prepared = [](auto size, auto preprocess, auto multiply, auto call) -> Run {
    std::size_t bytes = 0;
    check(call(size, &bytes));
    const auto scratch = bench::cub::device_memory(bytes);
    check(call(preprocess, scratch.get()));
    return [=] { check(call(multiply, scratch.get())); };
  };
  if (width == 1) {
    cusparseConstDnVecDescr_t x{};
    cusparseDnVecDescr_t y{};
    check(cusparseCreateConstDnVec(&x, matrix.columns, in, type_of<T>));
    check(cusparseCreateDnVec(&y, matrix.rows, out, type_of<T>));
    const auto chosen = algorithm == 1 ? CUSPARSE_SPMV_CSR_ALG1 : CUSPARSE_SPMV_CSR_ALG2;
    return prepared(cusparseSpMV_bufferSize, cusparseSpMV_preprocess, cusparseSpMV,
                    [=](auto function, auto last) {
                      return function(handle, plain, &one, a, x, &zero, y, type_of<T>, chosen,
                                      last);
                    });
  }
  cusparseConstDnMatDescr_t b{};
  cusparseDnMatDescr_t c{};
  check(cusparseCreateConstDnMat(&b, matrix.columns, width, width, in, type_of<T>,
                                 CUSPARSE_ORDER_ROW));
  check(cusparseCreateDnMat(&c, matrix.rows, width, width, out, type_of<T>, CUSPARSE_ORDER_ROW));
  const auto chosen = algorithm == 1 ? CUSPARSE_SPMM_CSR_ALG2 : CUSPARSE_SPMM_CSR_ALG3;
  return prepared(cusparseSpMM_bufferSize, cusparseSpMM_preprocess, cusparseSpMM,
                  [=](auto function, auto last) {
                    return function(handle, plain, plain, &one, a, b, &zero, c, type_of<T>, chosen,
                                    last);
                  });
}

template <class T>
Run conjugate_gradients(Stream stream, const Csr<T>& matrix, T* x, T* r, T* p, T* q, T* numbers) {
  cublasHandle_t handle{};
  check(cublasCreate(&handle));
  check(cublasSetStream(handle, stream));
  check(cublasSetPointerMode(handle, CUBLAS_POINTER_MODE_DEVICE));
  constexpr cudaDataType type = type_of<T>;
  return [=, n = matrix.rows, product = multiply(stream, matrix, p, q, 1, 1)] {
    const auto dot = [&](const T* a, const T* b, Number to) {
      check(cublasDotEx(handle, n, a, type, 1, b, type, 1, numbers + to, type, type));
    };
    const auto axpy = [&](Number factor, const T* from, T* to) {
      check(cublasAxpyEx(handle, n, numbers + factor, type, from, type, 1, to, type, 1, type));
    };
    product();
    dot(p, q, pq);
    find_step<<<1, 1, 0, stream>>>(numbers);
    axpy(step, p, x);
    axpy(minus_step, q, r);
    dot(r, r, next_rr);
    find_turn<<<1, 1, 0, stream>>>(numbers);
    check(cublasScalEx(handle, n, numbers + step, type, p, type, 1, type));
    axpy(minus_step, r, p);
  };
}

template Run multiply(Stream, const Csr<float>&, const float*, float*, int, int);
template Run multiply(Stream, const Csr<double>&, const double*, double*, int, int);
template Run conjugate_gradients(Stream, const Csr<float>&, float*, float*, float*, float*, float*);
template Run conjugate_gradients(Stream, const Csr<double>&, double*, double*, double*, double*,
                                 double*);

}  // namespace bench::peers
