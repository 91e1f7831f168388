#include <fmt/ranges.h>

#include "cli/job/job.h"
#include "ops/options/common.h"

namespace howdah::cli {
namespace {

constexpr std::string_view any_text = R"({"type":["string","number","boolean"]})";
constexpr std::string_view any_template = R"({"type":"string","pattern":"\\$\\{"})";

template <class Names>
void write_enum(JsonWriter& json, const Names& names) {
  json.begin_object().key("enum").begin_array();
  for (const std::string_view name : names) json.value(name);
  json.end_array().end_object();
}

/// The forms that one value may take, as items of an array.
void write_forms(JsonWriter& json, const OptionSpec& spec) {
  if (spec.kind == ValueKind::flag) {
    json.raw(R"({"type":"boolean"})");
  } else if (spec.kind == ValueKind::number) {
    json.begin_object().field("type", "integer").field("minimum", spec.minimum).end_object();
  } else if (spec.kind == ValueKind::choice) {
    write_enum(json, spec.choices);
  } else {
    json.raw(any_text);
    return;
  }
  json.raw(any_template);
}

void write_option(JsonWriter& json, const OptionSpec& spec) {
  json.key(spec.name).begin_object().field("description", spec.help).key("anyOf").begin_array();
  write_forms(json, spec);
  if (spec.is_list) {
    json.begin_object().field("type", "array").field("minItems", 1);
    write_forms(json.key("items").begin_object().key("anyOf").begin_array(), spec);
    json.end_array().end_object().end_object();
  }
  json.end_array().end_object();
}

/// Opens the "properties" of an object that has no others.
JsonWriter& begin_properties(JsonWriter& json) {
  return json.field("additionalProperties", false).key("properties").begin_object();
}

void write_connection(JsonWriter& json) {
  begin_properties(json.begin_object().raw(R"("type":"object","required":["uri"])"));
  json.key("uri").raw(R"({"type":"string"})");
  json.key("settings").begin_object().field("type", "object");
  json.key("additionalProperties").raw(any_text).end_object();
  for (const OptionSpec& spec : client_declaration().specs()) {
    if (spec.name != "fs" && spec.name != "D") write_option(json, spec);
  }
  json.end_object().end_object();
}

void write_step(JsonWriter& json) {
  begin_properties(json.begin_object().raw(R"("type":"object","required":["name"])"));
  json.key("name").raw(R"({"type":"string","pattern":"^[A-Za-z0-9_-]+$"})");
  json.key("comment").raw(any_text);
  write_enum(json.key("execution"), execution_names);
  const std::string source = fmt::format(
      R"({{"type":"string","pattern":"^[A-Za-z0-9_-]+(\\.({}))?$"}})", fmt::join(route_names, "|"));
  json.key("from").raw(
      fmt::format(R"({{"anyOf":[{0},{{"type":"array","minItems":1,"items":{0}}}]}})", source));
  std::vector<std::string> one_operation;
  for (const RegisteredCommand& registered : registered_commands()) {
    const Command command = registered.make();
    if (command.step.check == nullptr) continue;
    one_operation.push_back(fmt::format(R"({{"required":["{}"]}})", registered.name));
    json.key(registered.name).begin_object().field("description", command.summary);
    begin_properties(json.raw(R"("type":["object","null"])"));
    for (const OptionSpec& spec : step_options(command)) write_option(json, spec);
    json.end_object().end_object();
  }
  json.end_object().key("oneOf").raw(fmt::format("[{}]", fmt::join(one_operation, ",")));
  json.end_object();
}

}  // namespace

std::string job_schema() {
  std::string text;
  JsonWriter json(text);
  json.begin_object().field("$schema", "http://json-schema.org/draft-07/schema#");
  begin_properties(json.raw(R"("title":"A howdah job","type":"object","required":["steps"])"));
  json.key("version").begin_object().field("const", job_format_version).end_object();
  json.key("comment").raw(any_text);
  json.key("connections").begin_object().field("type", "object");
  write_connection(json.key("additionalProperties"));
  json.end_object().key("steps").begin_object().field("type", "array").field("minItems", 1);
  write_step(json.key("items"));
  json.end_object().end_object().end_object().end_line();
  return text;
}

}  // namespace howdah::cli
