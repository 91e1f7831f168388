#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cli/dfs/errors.h"
#include "store/facet.h"
#include "store/local/local_store.h"

namespace howdah::cli::dfs {

/// A path that a command works on.
struct Item {
  /// As it is printed: relative, absolute or with its scheme, like the argument that led to it.
  std::string shown;
  Location at;
  /// Of what a link leads to, where the store can follow it. Empty unless the item `exists`.
  Entry entry;
  bool exists = false;
  /// 0 for an argument.
  std::size_t depth = 0;
  bool is_link = false;
  /// A walk came through a link to get here.
  bool is_behind_link = false;

  [[nodiscard]] Store& store() const { return *at.store; }
  [[nodiscard]] bool is_directory() const { return exists && entry.type == EntryType::directory; }
  [[nodiscard]] bool is_file() const { return exists && entry.type == EntryType::file; }
  /// With scheme and authority, as Java writes them.
  [[nodiscard]] std::string qualified() const;
  /// Whether it is written like a directory, as "a/" and "." are.
  [[nodiscard]] bool looks_like_directory() const;
  /// What comes before the name of a child in its `shown`.
  [[nodiscard]] std::string child_prefix() const;
  /// It has not been looked up.
  [[nodiscard]] Item child(std::string_view name) const;

  /// Takes the answer to a `stat`. Errors other than its absence are thrown.
  void take(Result<Entry> answer);
  void look_up() { take(store().stat(at.path).result()); }
  /// If `entry` is a link, makes it what that leads to.
  void follow();

  void require_existing() const;
  /// Throws for a directory.
  void require_file() const;
  /// Throws unless the directory to make it in exists.
  void require_parent() const;
};

/// Where it really is, if its store is a view.
Location real_location(const Location& at);
bool exists(const Location& at);
/// What Java shows for a store without modes is 0666 or 0777.
std::uint16_t mode_of(const Entry& entry);

/// Java's local file system keeps a file's CRCs beside it, and hides them.
bool is_crc_file(std::string_view name);
std::string crc_file_of(std::string_view path);

/// In Java's order, which is that of their URIs.
void sort_by_path(std::vector<Item>& items);

[[noreturn]] void lacks(const Item& item, std::string_view operation);

/// The item's store as an `Interface`, which the Java method called `operation` needs.
template <class Interface>
Facet<Interface> facet(const Item& item, std::string_view operation) {
  std::optional<Facet<Interface>> found = find_facet<Interface>(item.at);
  if (!found) lacks(item, operation);
  return *std::move(found);
}

}  // namespace howdah::cli::dfs
