// Site files with their includes and variables, every form of value, and auth_to_local rules.
#include "base/text.h"
#include "fuzz/fuzzer.h"
#include "fuzz/stand_ins.h"
#include "hadoop/auth/principal.h"
#include "hadoop/conf/configuration.h"

namespace howdah::fuzz {
namespace {

using hadoop::Configuration;

template <class Get>
auto unless_malformed(Get get) {
  return unless_refused({ErrorCode::configuration}, get);
}

void check_value(const Configuration& site, const std::string& key) {
  if (!unless_malformed([&] { return site.get(key); })) return;
  for (const std::string& item : site.get_list(key)) {
    require(!item.empty() && item == trim(item), "the items of a list are trimmed");
  }
  std::ignore = site.get_bool(key, false);
  unless_malformed([&] { return site.get_real(key); });
  const auto number = unless_malformed([&] { return site.get_integer(key); });
  const auto size = unless_malformed([&] { return site.get_size(key); });
  const auto time =
      unless_malformed([&] { return site.get_duration(key, std::chrono::milliseconds(1)); });
  if (!number || to_lower(*site.get(key)).contains('x')) return;
  require(size == number && time && (*time)->count() == *number,
          "a plain number is the same as a size and as a time");
}

bool check(Input input) {
  const OnlyFiles files({{"/conf/core-site.xml", input.field()},
                         {"/conf/more.xml", input.field()},
                         {"/secret", input.field()}});
  Configuration site;
  const auto is_read = unless_malformed([&] {
    site.add_file("/conf/core-site.xml");
    return true;
  });
  if (!is_read) return false;
  for (const std::string& key : site.keys_under("")) check_value(site, key);
  require(unless_malformed([&] { return site.umask(); }) <= 0777, "a umask has nine bits");
  const std::string principal = input.field();
  return unless_refused({ErrorCode::configuration, ErrorCode::usage, ErrorCode::limit},
                        [&] { return hadoop::short_name(site, principal, "A.TEST"); })
      .has_value();
}

std::string property(std::string_view name, std::string_view value) {
  return fmt::format("<property><name>{}</name><value>{}</value></property>", name, value);
}

std::string site(std::string_view content) {
  return fmt::format("<configuration>{}</configuration>", content);
}

std::vector<std::string> seeds() {
  return {
      fields({site(property("a", "0x1F") + property("b", " 128m ") + property("c", "30s") +
                   property("d", "0.75f") + property("e", "x, y\nz") + property("f", "-7"))}),
      fields({site(property("a", "${b}/${env.NONE:-x}/${user.name}") + property("b", "${c}") +
                   property("c", "${file./secret}${hadoop.tmp.dir}")),
              "", "word\n"}),
      fields(
          {"<?xml version='1.0'?><!DOCTYPE configuration>" +
               site("<xi:include href='file:more%2exml'/><xi:include href='gone'><xi:fallback>"
                    "<property name='a' value='&lt;1' final='true'/></xi:fallback></xi:include>"),
           site(property("dfs.umaskmode", "u=rwx,<!-- -->g=rx,<![CDATA[o=]]>"))}),
      fields({site(property("hadoop.security.auth_to_local",
                            "RULE:[2:$1@$0](n.@A.*)s/(n)n@.*/$1/g/L DEFAULT")),
              "", "", "nn/host@A.TEST"}),
  };
}

const Registration registration({.name = "configuration", .seeds = seeds, .check = check});

}  // namespace
}  // namespace howdah::fuzz
