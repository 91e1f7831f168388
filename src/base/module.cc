#include "base/module.h"

#include <dlfcn.h>
#include <fmt/ranges.h>
#include <link.h>

#include <filesystem>
#include <vector>

#include "base/environment.h"
#include "base/error.h"
#include "base/path.h"
#include "base/shared_library.h"
#include "base/text.h"

namespace howdah {
namespace {

/// The program or shared library that holds this code, with links followed.
std::filesystem::path own_binary() {
  Dl_info info{};
  void* found = nullptr;
  ::dladdr1(reinterpret_cast<void*>(&own_binary), &info, &found, RTLD_DL_LINKMAP);
  const auto* object = static_cast<const link_map*>(found);
  const bool is_library = object != nullptr && *object->l_name != '\0';
  const std::filesystem::path path = is_library ? object->l_name : "/proc/self/exe";
  // This also works once an upgrade has replaced the running file.
  std::error_code no_link;
  const std::filesystem::path target = std::filesystem::read_symlink(path, no_link);
  return no_link ? path : path.parent_path() / target;
}

std::vector<std::string> module_folders() {
  std::vector<std::string> folders;
  const std::string given = environment_variable("HOWDAH_MODULE_PATH").value_or("");
  for (const std::string_view folder : split(given, ':')) {
    if (!folder.empty()) folders.emplace_back(folder);
  }
  folders.push_back(own_binary().parent_path().parent_path() / "lib/howdah");
  return folders;
}

std::string find_module(const ModuleName& module) {
  const std::string file = fmt::format("howdah-{}.so", module.name);
  const std::vector<std::string> folders = module_folders();
  for (const std::string& folder : folders) {
    std::string path = join_path(folder, file);
    if (std::error_code ignored; std::filesystem::exists(path, ignored)) return path;
  }
  fail(ErrorCode::unsupported,
       "the module '{}', needed for {}, is missing: there is no {} in {}; install it there, or add "
       "its folder to HOWDAH_MODULE_PATH",
       module.name, module.purpose, file, fmt::join(folders, " or "));
}

}  // namespace

const char* build_version() { return HOWDAH_VERSION; }

void* start_module(const ModuleName& module) {
  const std::string path = find_module(module);
  const ModuleEntry& entry = *SharedLibrary(path).find<const ModuleEntry* (*)()>("howdah_module")();
  if (std::string_view(entry.version) != build_version() || entry.revision != module.revision) {
    fail(ErrorCode::unsupported,
         "{} is for howdah {} (interface {}), and this is {} (interface {}); install the module "
         "that came with this version",
         path, entry.version, entry.revision, build_version(), module.revision);
  }
  return entry.start(cancel_slot());
}

}  // namespace howdah
