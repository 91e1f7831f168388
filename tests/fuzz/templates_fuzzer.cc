// Templates, and the messages whose headers fill them.
#include "base/glob.h"
#include "base/message.h"
#include "base/template.h"
#include "base/text.h"
#include "fuzz/fuzzer.h"

namespace howdah::fuzz {
namespace {

std::optional<std::string> expanded(std::string_view text, TemplateKind kind,
                                    const Message& message) {
  return unless_refused({ErrorCode::usage, ErrorCode::bad_input}, [&] {
    std::string out;
    Template(text, kind).expand(out, message, {.counter = 7});
    return out;
  });
}

/// Where the template itself has no dot, any in the path came from a header.
void check_stays_below(const std::string& text, const Message& message) {
  if (text.contains('.')) return;
  const auto path = expanded("/data/" + text, TemplateKind::target, message);
  if (!path) return;
  require(
      !std::ranges::contains(split(*path, '/'), std::string_view("..")) && !path->contains('\0'),
      "a header never leads out of the template's directory");
}

void check_matches_only_itself(const Message& message) {
  const std::string name(message.header("k").value_or(""));
  const auto pattern = expanded("${k}", TemplateKind::glob, message);
  if (!pattern || name.contains('/')) return;
  const auto glob = unless_refused({ErrorCode::usage}, [&] { return GlobSet({*pattern}); });
  require(!glob || (glob->selects({.relative = name}) && !glob->selects({.relative = name + "x"})),
          "a header in a glob is plain text");
}

void check_passes_on(Message& message) {
  std::string line;
  JsonWriter json(line);
  message.write_members(json.begin_object(), {});
  json.end_object();
  Message again(line);
  const auto body_of = [](Message& one) {
    return unless_refused({ErrorCode::bad_input}, [&] { return one.body(); });
  };
  require(body_of(again) == body_of(message), "a body is passed on as it came");
  require(message.without_body().header("k") == message.header("k"), "a header outlives the body");
}

bool check(Input input) {
  using enum TemplateKind;
  const TemplateKind kind = input.pick({text, path, target, glob, regex});
  const std::string form = input.field();
  auto message = unless_refused({ErrorCode::bad_input, ErrorCode::limit},
                                [&] { return Message(input.rest()); });
  if (!message) return false;
  check_stays_below(form, *message);
  check_matches_only_itself(*message);
  check_passes_on(*message);
  return expanded(form, kind, *message).has_value();
}

std::vector<std::string> seeds() {
  return {choices({0}) + fields({"${k} \\${n.deep} ${gone=else}"}) +
              R"({"k":"\u00e9\udc80\n","n":{"deep":[1.5e3,true,null]},"body":"text"})",
          choices({1}) + fields({"hdfs://${host}/${k}"}) + R"({"host":"ns","k":"a/b.c"})",
          choices({1}) + fields({"${k}"}) + R"({"k":"s3a://user:word@bucket/a","error":{}})",
          choices({2}) + fields({"${k}/<date>-<time>_<counter:6>${e}"}) +
              R"({"k":"web","e":".gz","body_base64":"AAE="})",
          choices({3}) + fields({"${k}{${p|pattern}}"}) + R"({"k":"![a], *","p":"a,b"})",
          choices({4}) + fields({"^${k}$"}) + R"( {"k":"a.b","k":7} )"};
}

const Registration registration({.name = "templates", .seeds = seeds, .check = check});

}  // namespace
}  // namespace howdah::fuzz
