#include "support/temp_dir.h"

#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>

#include "base/error.h"
#include "base/path.h"

namespace howdah {

namespace fs = std::filesystem;

TempDir::TempDir() : path_(fs::canonical(fs::temp_directory_path()) / "howdah-test-XXXXXX") {
  if (::mkdtemp(path_.data()) == nullptr) throw system_error(errno, path_);
}

TempDir::~TempDir() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

std::string TempDir::path(std::string_view relative) const { return join_path(path_, relative); }

std::string TempDir::url(std::string_view relative) const { return "file://" + path(relative); }

std::string TempDir::write(std::string_view relative, std::string_view content) const {
  std::string file = path(relative);
  fs::create_directories(parent_path(file));
  if (!(std::ofstream(file, std::ios::binary) << content << std::flush)) {
    throw system_error(errno, file);
  }
  return file;
}

std::string TempDir::make_directory(std::string_view relative) const {
  fs::create_directories(path(relative));
  return path(relative);
}

std::string TempDir::read(std::string_view relative) const {
  const std::ifstream file(path(relative), std::ios::binary);
  if (!file) throw system_error(errno, path(relative));
  std::ostringstream content;
  content << file.rdbuf();
  return std::move(content).str();
}

bool TempDir::exists(std::string_view relative) const {
  return fs::exists(fs::symlink_status(path(relative)));
}

}  // namespace howdah
