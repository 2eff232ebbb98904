// Libraries that were not written for GPUs, called unchanged from kernels.
#define EIGEN_DONT_VECTORIZE
#define XXH_INLINE_ALL
#define XXH_VECTOR 0
#include <xxhash.h>

#include <cmath>
#include <eigen3/Eigen/Dense>
#include <glm/glm.hpp>
#include <glm/gtc/matrix_transform.hpp>
#include <kiln/algorithms.hpp>

#include "conformance/language/same_as_host.hpp"

namespace {

std::uint64_t hash_bytes(std::uint32_t i, const std::uint32_t* data) {
  const auto* bytes = reinterpret_cast<const unsigned char*>(data);
  return XXH64(bytes + i, i % 97, i) ^ XXH32(bytes + 2 * i, i % 41, 7);
}

// Undoing a transform must give back the whole numbers that went in.
std::uint64_t glm_round_trip(std::uint32_t i, const std::uint32_t* data) {
  const glm::vec4 point(data[i] % 50, i % 40, 3, 1);
  glm::mat4 transform = glm::translate(glm::mat4(1), glm::vec3(1, 2, i % 5));
  transform = glm::rotate(transform, static_cast<float>(i) / 100, glm::vec3(1, 2, 3));
  const glm::ivec4 back(glm::round(glm::inverse(transform) * (transform * point)));
  return back.x * 10'000 + back.y * 100 + back.z;
}

std::uint64_t eigen_solve(std::uint32_t i, const std::uint32_t* data) {
  Eigen::Matrix3f a;
  a << 9, i % 3, 1, 2, 8, i % 4, data[i] % 3, 1, 7;
  const Eigen::Vector3f x(data[i] % 20, i % 30, 5);
  const Eigen::Vector3f solved = a.inverse() * (a * x);
  return std::lround(solved.x()) * 10'000 + std::lround(solved.y()) * 100 + std::lround(solved.z());
}

using Libraries = kiln::testing::OnEachBackend;
KILN_ON_EACH_BACKEND(Libraries);

TEST_P(Libraries, XxHash) { kiln::testing::expect_same_as_host<hash_bytes>(gpu); }
TEST_P(Libraries, Glm) { kiln::testing::expect_same_as_host<glm_round_trip>(gpu); }
TEST_P(Libraries, Eigen) { kiln::testing::expect_same_as_host<eigen_solve>(gpu); }

// The function, the operator and the initial value are all expression templates.
TEST_P(Libraries, EigenInAlgorithms) {
  const auto bodies = gpu.upload(std::vector(1000, Eigen::Vector3f(1, 2, 3)));
  const auto doubled = [](const Eigen::Vector3f& body) { return 2 * body; };
  const auto sum =
      kiln::transform_reduce(gpu, bodies, Eigen::Vector3f::Ones(), std::plus{}, doubled);
  static_assert(std::same_as<decltype(sum), const Eigen::Vector3f>);
  EXPECT_EQ(sum, Eigen::Vector3f(2001, 4001, 6001));
}

}  // namespace
