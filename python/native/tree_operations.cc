// list, info, delete, restore, write and copy.
#include <limits>
#include <utility>

#include "bindings.h"
#include "calls.h"
#include "howdah/list.h"
#include "ops/copy/copy.h"
#include "ops/delete/deleter.h"
#include "ops/info/info.h"
#include "ops/list/list.h"
#include "ops/walk/walker.h"
#include "ops/write/declaration.h"
#include "options.h"

namespace howdah::python {
namespace {

constexpr std::size_t entries_per_batch = 256;

/// Runs `work` and gives `results()`. If it fails or is interrupted, they go with the exception:
/// they tell what was done all the same.
nb::object with_results(const std::function<void()>& work,
                        const std::function<nb::object()>& results) {
  try {
    blocking(work);
  } catch (const Error& error) {
    const nb::object exception = to_python(error);
    exception.attr("results") = results();
    PyErr_SetObject(exception.type().ptr(), exception.ptr());
    throw nb::python_error();
  } catch (const nb::python_error& interruption) {
    interruption.value().attr("results") = results();
    throw;
  }
  return results();
}

Stream* list_batches(const Session& session, const nb::dict& keywords) {
  const bool has_state = keywords.contains("state") && !nb::object(keywords["state"]).is_none();
  const std::size_t batch_size = has_state ? 1 : entries_per_batch;
  const auto request = make_request(session, list_declaration(), keywords);
  return new Stream([request, batch_size](const Stream::Give& give) {
    std::vector<Entry> batch;
    const auto flush = [&] {
      give([&] {
        nb::list made;
        for (const Entry& entry : batch) made.append(to_python(entry));
        return made;
      });
      batch.clear();
    };
    const Result<void> listed = attempt([&] {
      list(request.client, request.options, [&](const Entry& entry) {
        batch.push_back(entry);
        if (batch.size() == batch_size) flush();
      });
    });
    if (!batch.empty()) flush();
    request.run([&] { unwrap(listed); });
  });
}

/// Keeps a tree, or only its root, until Python can be given it.
class TreeKeeper final : public InfoVisitor {
 public:
  explicit TreeKeeper(bool with_content) : with_content_(with_content) {}

  void enter(const Entry& /*directory*/) override { levels_.emplace_back(); }
  void leave(const InfoItem& directory) override {
    std::vector<Node> content = std::move(levels_.back());
    levels_.pop_back();
    add(directory, std::move(content));
  }
  void leaf(const InfoItem& item) override { add(item, {}); }

  /// Empty unless the walk got to its end.
  [[nodiscard]] nb::list roots() const { return convert(levels_.front()); }

 private:
  struct Node {
    Entry entry;
    std::optional<TreeTotals> totals;
    std::vector<std::string> unreadable;
    std::vector<Node> content;
  };

  void add(const InfoItem& item, std::vector<Node> content) {
    if (!with_content_ && levels_.size() > 1) return;
    levels_.back().push_back({.entry = item.entry,
                              .totals = item.totals,
                              .unreadable = {item.unreadable.begin(), item.unreadable.end()},
                              .content = std::move(content)});
  }

  // NOLINTNEXTLINE(misc-no-recursion): as deep as the store's paths.
  [[nodiscard]] nb::list convert(const std::vector<Node>& nodes) const {
    nb::list all;
    for (const Node& node : nodes) {
      nb::dict made = to_python(node.entry);
      all.append(made);
      if (node.entry.type != EntryType::directory) continue;
      const auto total = [&](std::uint64_t TreeTotals::* field) {
        return node.totals ? nb::object(nb::int_((*node.totals).*field)) : nb::none();
      };
      made["size"] = total(&TreeTotals::size);
      made["files"] = total(&TreeTotals::files);
      made["directories"] = total(&TreeTotals::directories);
      if (with_content_ && node.totals) made["content"] = convert(node.content);
      if (!node.unreadable.empty()) made["unreadable"] = to_python(node.unreadable);
    }
    return all;
  }

  bool with_content_;
  std::vector<std::vector<Node>> levels_{1};
};

nb::object describe_tree(const Session& session, const nb::dict& keywords, bool with_content) {
  const auto request = make_request(session, info_declaration(), keywords);
  TreeKeeper tree(with_content);
  const auto walk = [&] {
    const InfoResult result = info(request.client, request.options, tree);
    if (!result.errors.empty()) throw Error(result.errors.front());
  };
  return with_results([&] { request.run(walk); }, [&] { return tree.roots(); });
}

void add_details(nb::dict& made, const DeleteResult& result) {
  if (!result.trash.empty() && result.entry.id != 0) {
    made["trash_id"] = to_python(std::to_string(result.entry.id));
  }
  if (!result.reason.empty()) made["reason"] = to_python(result.reason);
}

void add_details(nb::dict& made, const CopyResult& result) {
  made["target"] = text_or_none(result.target);
}

/// Runs an operation that has a result for each entry.
template <class Options, class Outcome>
nb::object collect(const Request<Options>& request,
                   void (*operation)(const Client&, const Options&,
                                     const std::function<void(const Outcome&)>&)) {
  std::vector<Outcome> outcomes;
  const auto work = [&] {
    operation(request.client, request.options,
              [&](const Outcome& outcome) { outcomes.push_back(outcome); });
  };
  const auto results = [&] {
    nb::list all;
    for (const Outcome& outcome : outcomes) {
      nb::dict made = to_python(outcome.entry);
      made["status"] = to_python(status_name(outcome.status));
      if (!outcome.trash.empty()) made["trash"] = to_python(outcome.trash);
      if (outcome.error) made["error"] = to_python(request.secrets.hide(*outcome.error));
      add_details(made, outcome);
      all.append(made);
    }
    return all;
  };
  return with_results([&] { request.run(work); }, results);
}

nb::object restore_all(const Session& session, nb::handle results) {
  struct Trashed {
    std::string trash;
    std::string path;
    std::uint64_t id;
  };
  std::vector<Trashed> all;
  for (const nb::handle result : results) {
    if (text_of(result["status"]) != status_name(DeleteStatus::trashed)) continue;
    all.push_back({.trash = text_of(result["trash"]),
                   .path = text_of(result["path"]),
                   .id = parse_number(text_of(result.attr("get")("trash_id", "0")), 0,
                                      std::numeric_limits<std::uint64_t>::max())});
  }
  std::vector<std::string> restored;
  const auto work = [&] {
    Result<void> first;
    for (const Trashed& each : all) {
      const Result<void> moved =
          attempt([&] { restore(session.client, each.trash, each.path, each.id); });
      if (moved) restored.push_back(each.path);
      if (first) first = moved;
      if (!moved && ends_walk(moved.error())) break;
    }
    unwrap(first);
  };
  return with_results(work, [&] { return to_python(restored); });
}

nb::dict write_body(const Session& session, const nb::dict& keywords, nb::handle body) {
  const auto request = make_request(session, write_declaration(), keywords);
  if (body.is_none() == request.options.body_from.empty()) {
    fail(ErrorCode::usage, "give either a body or body_from");
  }
  const Buffer bytes(body.is_none() ? nb::bytes("") : body, Buffer::Use::read);
  const WriteResult result = blocking([&] {
    return request.run([&] { return write(request.client, request.options, bytes.view()); });
  });
  nb::dict made;
  made["status"] = result.status == WriteStatus::skipped ? "skipped" : "written";
  made["target"] = to_python(result.target);
  made["bytes"] = result.bytes;
  return made;
}

}  // namespace

void bind_tree_operations(nb::module_& module) {
  module.def("list_batches", list_batches);
  module.def("info", describe_tree);
  module.def("delete", [](const Session& session, const nb::dict& keywords) {
    return collect(make_request(session, delete_declaration(), keywords), delete_paths);
  });
  module.def("restore", restore_all);
  module.def("write", write_body, nb::arg(), nb::arg(), nb::arg().none());
  module.def("copy", [](const Session& session, const nb::dict& keywords) {
    return collect(make_request(session, copy_declaration(), keywords), howdah::copy);
  });
}

}  // namespace howdah::python
