#include "store/temporary_file.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>

#include "base/environment.h"
#include "base/error.h"
#include "base/path.h"

namespace howdah {

Descriptor open_temporary_file(std::string& name) {
  std::string directory = environment_variable("TMPDIR").value_or("");
  if (directory.empty()) directory = "/tmp";
  name = fmt::format("a temporary file in {} (TMPDIR chooses the place)", directory);
  std::string path = join_path(directory, "howdah-XXXXXX");
  Descriptor file(::mkostemp(path.data(), O_CLOEXEC));
  // Always `io`: `not_found` would be taken for the path that the user asked about.
  if (!file.is_open()) throw Error(ErrorCode::io, system_error(errno, name).message());
  ::unlink(path.c_str());
  return file;
}

}  // namespace howdah
