// The requests that carry a file's bytes. Each opens the file, writes and closes it, and only its
// reply shows that it did: a server closes the file of a dropped request as if it were whole.
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "store/store.h"
#include "store/webhdfs/entries.h"

namespace howdah::webhdfs {

/// One CREATE or APPEND under way.
class Upload {
 public:
  /// Without a `length`, the body may have any.
  Upload(Service& service, const Call& call, Route& route, std::optional<std::uint64_t> length);

  void write(std::string_view bytes);
  /// Returns once the server has closed the file.
  void finish();

 private:
  std::unique_ptr<net::HttpExchange> exchange_;
};

/// Adds the mode of a new file or directory.
Call with_mode(Call call, std::uint16_t permissions, std::uint16_t umask);

Call create_call(const Service& service, const std::string& path, const CreateOptions& options);
Call append_call(const Service& service, const PinnedFile& file);

/// Makes a file that holds `bytes`, and replaces nothing.
void create_with(Service& service, const std::string& path, const CreateOptions& options,
                 std::string_view bytes);

/// Appends `bytes` once, waiting while another writer has the file.
void append_to(Service& service, const PinnedFile& file, std::string_view bytes);

/// Whether an upload that failed so is sure to have added nothing to its file.
bool added_nothing(const Error& error);

}  // namespace howdah::webhdfs
