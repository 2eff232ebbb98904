#include <cstdlib>
#include <string>
#include <vector>

#include "runtime/profiling/profile_data.hpp"
#include "support/backends.hpp"
#include "support/scoped_variable.hpp"

namespace kiln::testing {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::EndsWith;
using ::testing::Ge;
using ::testing::Gt;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;

using Profiles = OnEachBackend;
KILN_ON_EACH_BACKEND(Profiles);

/// It can trap, so kiln has transfers of its own to leave out.
void count_up(Index1D i, View<int> values) {
  if (values[i]++ < 0) std::abort();
}

/// The numbers on the table's line for a kernel or a kind of transfer.
std::vector<double> row(const std::string& table, const std::string& name) {
  const std::size_t end = table.find(name + "\n");
  if (end == std::string::npos) return {};
  std::vector<double> numbers;
  char* next = nullptr;
  for (const char* at = &table[table.rfind('\n', end)];; at = next) {
    const double number = std::strtod(at, &next);
    if (next == at) return numbers;
    numbers.push_back(number);
  }
}

TEST_P(Profiles, CountTheWorkOfAllStreamsSinceTheLastOne) {
  gpu = context.create_accelerator(GetParam(), {.profile = true});
  auto values = gpu.upload(std::vector<int>(1000));
  Stream stream = gpu.create_stream();
  gpu.launch<count_up>(1000, values);
  stream.wait_for(gpu.record_event());
  stream.launch<count_up>(1000, values);
  EXPECT_THAT(stream.download(values.view().subview(998)), ElementsAre(2, 2));

  const Profile first = gpu.take_profile();
  EXPECT_THAT(row(first.table, "count_up"), ElementsAre(Ge(0), 2, Ge(0), Ge(0), 1, 4000, 8));
  EXPECT_THAT(row(first.table, "upload"), ElementsAre(Ge(0), 1, 4000));
  EXPECT_THAT(row(first.table, "download"), ElementsAre(Ge(0), 1, 8));
  EXPECT_THAT(first.table, Not(HasSubstr("could not be timed")));
  if (GetParam() == Backend::webgl) EXPECT_THAT(first.table, HasSubstr("no timer"));
  if (!in_page) EXPECT_THAT(row(first.table, "count_up").at(0), Gt(0));
  EXPECT_THAT(first.trace, AllOf(HasSubstr(R"(count_up","cat":"kernel")"),
                                 HasSubstr(R"(count_up","cat":"compile")"),
                                 HasSubstr(R"("bytes":4000)"), HasSubstr("stream 1")));

  gpu.launch<count_up>(1000, values);
  const Profile second = run(gpu.take_profile_async());
  EXPECT_THAT(row(second.table, "count_up"), ElementsAre(Ge(0), 1, Ge(0), 0, 0, 0, 0));
  EXPECT_THAT(row(second.table, "upload"), IsEmpty());
}

TEST_P(Profiles, AreOffUnlessAskedFor) {
  const ScopedVariable wrong("KILN_PROFILE", "yes");
  EXPECT_THAT([&] { gpu = context.create_accelerator(GetParam()); },
              throws<InvalidArgument>("KILN_PROFILE is 'yes'"));
  EXPECT_THAT(
      [&] {
        gpu =
            context.create_accelerator(GetParam(), {.profile = true, .trace_file = "/dev/null/x"});
      },
      throws<InvalidArgument>("/dev/null/x"));
  gpu = context.create_accelerator(GetParam(), {.profile = false});
  EXPECT_THAT([&] { return gpu.take_profile(); }, throws<InvalidArgument>(".profile = true"));
}

TEST(Traces, HoldAnyNameAsText) {
  runtime::ProfileData data{"device", 1, true};
  data.add({.start = 1, .seconds = 0.5, .name = "a\"b\\c\n\xC3\xA9\xFF\xED\xA0\x80"});
  EXPECT_THAT(runtime::trace_events_of(data),
              EndsWith(R"({"ph":"X","name":"a\u0022b\u005cc\u000a)"
                       "\xC3\xA9"
                       R"(\ufffd\ufffd\ufffd\ufffd","cat":"kernel","pid":1,"tid":1,)"
                       R"("ts":1000000.000,"dur":500000.000})"));
}

}  // namespace
}  // namespace kiln::testing
