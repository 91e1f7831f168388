#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>

#include "base/descriptor.h"
#include "store/store.h"

namespace howdah {

/// A `--state` file: the files of one store that earlier runs have given. They are known by
/// identity and not by time, so a late file is new and a renamed one is not. docs/state-files.md
/// has the format. One thread at a time.
class GivenFiles {
 public:
  /// To `look` takes no lock, and refuses to save.
  enum class Use : std::uint8_t { update, look };

  /// Locks the local file `path`, which may be missing, and reads it. Throws `busy` while another
  /// run has it, and `usage` if it is about another store.
  GivenFiles(const std::string& path, std::shared_ptr<Store> store, Use use = Use::update);

  [[nodiscard]] bool is_about(const Store& store) const {
    return store.url("/") == store_->url("/");
  }

  enum class Standing : std::uint8_t { fresh, given, grown, changed };
  struct Verdict {
    Standing standing = Standing::fresh;
    /// The size that it was given with.
    std::uint64_t given_size = 0;
    /// What was noted of its content then, if anything.
    std::string sample;
  };
  /// `grown` is for a larger file that is the same one, if it agrees with its `sample`.
  Verdict look_up(const std::string& path, const Entry& file);

  /// Notes that the file has been given as it is now. Only `save` makes that last.
  void add(const std::string& path, const Entry& file, std::string sample = {});
  /// Undoes `add` for the files with these URLs, and says whether each was among those added.
  bool take_back(const std::set<std::string>& urls);
  /// Writes the state file, whole or not at all.
  void save();

  /// Writes it with the additions in doubt, before a commit elsewhere that `witness` can later be
  /// asked about. `save` follows once that has succeeded, and `settle` if it has failed.
  void save_in_doubt(const std::string& witness);
  /// Settles what a run that died left in doubt: `committed` is given its witness. Without a call
  /// of this, `look_up` throws for a state in doubt.
  void settle(const std::function<bool(const std::string& witness)>& committed);

 private:
  struct Record {
    std::string path;
    std::uint64_t id = 0;
    std::uint64_t size = 0;
    std::int64_t modified = 0;
    std::string version;
    std::string sample;
    /// The last day, from 1970, on which the file was known to exist.
    std::int64_t seen = 0;
  };

  static Record record_of(const std::string& path, const Entry& file);
  static std::string key_of(const Record& record);
  Record* find(const Record& file);
  bool still_exists(const Record& record);
  void read();
  void take_additions();
  void forget_the_long_gone();
  void write(const std::string& witness);

  std::string path_;
  std::shared_ptr<Store> store_;
  Descriptor lock_;
  /// By id, or by path where there is none. A view of several stores can repeat an id.
  std::unordered_multimap<std::string, Record> records_;
  std::vector<Record> added_;
  /// Not empty while `added_` is in doubt.
  std::string witness_;
};

/// Gives the state in the local file `path`, which stays the caller's to save.
using OpenState =
    std::function<GivenFiles&(const std::string& path, const std::shared_ptr<Store>&)>;

}  // namespace howdah
