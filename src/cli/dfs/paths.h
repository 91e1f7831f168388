#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cli/dfs/item.h"
#include "howdah/client.h"

namespace howdah::hadoop {
class Configuration;
}

namespace howdah::cli::dfs {

/// From arguments to items, by Hadoop's rules: "./a" too belongs to the default file system.
class Paths {
 public:
  /// An argument whose matches may still be on their way.
  struct Pending {
    std::string argument;
    /// Valid if the argument is no glob.
    Future<Entry> stat;
  };

  /// `changes` says whether the command may change what it is given, and `words` is all of that.
  Paths(ClientOptions options, bool changes, std::vector<std::string> words);
  ~Paths();
  Paths(const Paths&) = delete;
  Paths& operator=(const Paths&) = delete;

  /// As `-D` would, before any path is used.
  void set(std::string_view key, std::string_view value);
  const hadoop::Configuration& settings();

  /// Takes `argument` for a name, and looks it up.
  Item named(const std::string& argument);
  /// The same on the local disk. Java reads these as URIs, so "%20" is a space unless the name
  /// exists as it is written.
  Item local(const std::string& argument);

  /// What a glob matches, in order, and an error if that is nothing and it `must_match`. Any other
  /// argument gives one item, which may not exist.
  std::vector<Item> expand(Pending pending, bool must_match = true);
  Pending start(const std::string& argument);

 private:
  /// A store, and how arguments name it.
  struct Root {
    std::shared_ptr<Store> store;
    /// Where relative paths start.
    std::string home;
    /// Scheme and authority as they are printed; empty for the default file system.
    std::string prefix;
  };
  struct Parsed {
    const Root* root;
    std::string path;

    [[nodiscard]] std::string absolute(std::string_view written) const;
    [[nodiscard]] std::string shown(const std::string& match) const;
  };

  Parsed parse(const std::string& argument);
  Root open(const std::string& prefix);

  ClientOptions options_;
  bool changes_;
  std::vector<std::string> words_;
  std::optional<Client> client_;
  std::unique_ptr<hadoop::Configuration> settings_;
  std::map<std::string, Root> roots_;
};

}  // namespace howdah::cli::dfs
