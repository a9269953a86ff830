#include <ctime>
#include <memory>
#include <set>

#include <fmt/format.h>
#include <zip.h>

#include <hame/archive/zip.hpp>
#include <hame/base/text.hpp>
#include <hame/error.hpp>

namespace hame {
namespace {

using Source = std::unique_ptr<zip_source_t, void (*)(zip_source_t*)>;
using Archive = std::unique_ptr<zip_t, void (*)(zip_t*)>;

Source source_of(std::string_view bytes) {
  return {zip_source_buffer_create(bytes.data(), bytes.size(), 0, nullptr), zip_source_free};
}

Archive open_archive(const Source& source, int flags) {
  zip_error_t error;
  zip_error_init(&error);
  Archive archive(zip_open_from_source(source.get(), flags, &error), zip_discard);
  const std::string cause = zip_error_strerror(&error);
  zip_error_fini(&error);
  if (!archive) {
    throw Error(fmt::format("it is cut short or is not a ZIP archive ({})", cause));
  }
  zip_source_keep(source.get());  // the archive has taken one reference
  return archive;
}

void require(bool succeeded, const Archive& archive) {
  if (!succeeded) {
    throw Error(fmt::format("the archive is damaged ({})", zip_strerror(archive.get())));
  }
}

// ZIP's first day. libzip stores local time, so this is local too, and no time zone shows.
std::time_t zip_epoch() {
  std::tm day{.tm_mday = 1, .tm_year = 80, .tm_isdst = -1};
  return std::mktime(&day);
}

std::string read_entry(const Archive& archive, const zip_stat_t& entry) {
  const std::unique_ptr<zip_file_t, int (*)(zip_file_t*)> file(
      zip_fopen_index(archive.get(), entry.index, 0), zip_fclose);
  require(file != nullptr, archive);
  // The checksum is only tested by a read past the end.
  std::string bytes(entry.size + 1, '\0');
  if (zip_fread(file.get(), bytes.data(), bytes.size()) != static_cast<zip_int64_t>(entry.size) ||
      zip_fread(file.get(), &bytes.back(), 1) != 0) {
    throw Error(fmt::format("its entry {} is damaged", printable(entry.name)));
  }
  bytes.pop_back();
  return bytes;
}

bool stays_inside(std::string_view name) {
  const auto parts = split(name, "/");
  return !parts.empty() && !name.starts_with('/') && !name.contains("//") &&
         !name.contains('\\') && printable(name) == name && !contains(parts, "..") &&
         !contains(parts, ".");
}

std::vector<zip_stat_t> list_files(const Archive& archive, const ArchiveLimits& limits,
                                   size_t archive_size) {
  const auto count = static_cast<zip_uint64_t>(zip_get_num_entries(archive.get(), 0));
  if (count > limits.entries) {
    throw Error(fmt::format("it has more than {} entries", limits.entries));
  }
  std::vector<zip_stat_t> files;
  std::set<std::string_view> names;
  size_t room = limits.bytes;
  for (zip_uint64_t i = 0; i < count; ++i) {
    zip_stat_t entry;
    require(zip_stat_index(archive.get(), i, 0, &entry) == 0, archive);
    const std::string name = printable(entry.name);
    if (entry.size > room) {
      throw Error(fmt::format("it unpacks to more than {} MiB", limits.bytes >> 20));
    }
    room -= entry.size;
    if (entry.size > (1U << 20) &&
        entry.size / std::clamp<size_t>(entry.comp_size, 1, archive_size) > limits.ratio) {
      throw Error(fmt::format("its entry {} is packed more than {} to 1", name, limits.ratio));
    }
    if (!stays_inside(entry.name)) {
      throw Error(fmt::format("its entry {} has no plain path, or leaves its folder", name));
    }
    if (!names.insert(entry.name).second) {
      throw Error(fmt::format("it has two entries named {}", name));
    }
    if (!name.ends_with('/')) {
      files.push_back(entry);
    }
  }
  return files;
}

}  // namespace

std::string zip(const Entries& entries) {
  constexpr zip_uint32_t plain_file = 0100644U << 16;
  constexpr zip_uint32_t level = 6;
  const Source target = source_of({});
  Archive archive = open_archive(target, ZIP_TRUNCATE);
  for (const auto& [name, bytes] : entries) {
    Source content = source_of(bytes);
    const auto index = static_cast<zip_uint64_t>(
        zip_file_add(archive.get(), name.c_str(), content.get(), ZIP_FL_ENC_UTF_8));
    require(index != ZIP_UINT64_MAX, archive);
    zip_source_keep(content.get());
    require(zip_set_file_compression(archive.get(), index, ZIP_CM_DEFLATE, level) == 0 &&
                zip_file_set_mtime(archive.get(), index, zip_epoch(), 0) == 0 &&
                zip_file_set_external_attributes(archive.get(), index, 0, ZIP_OPSYS_UNIX,
                                                 plain_file) == 0,
            archive);
  }
  require(zip_close(archive.get()) == 0, archive);
  std::ignore = archive.release();  // closing freed it

  zip_stat_t written;
  if (zip_source_stat(target.get(), &written) != 0 || zip_source_open(target.get()) != 0) {
    throw Error("cannot make the archive");
  }
  std::string bytes(written.size, '\0');
  zip_source_read(target.get(), bytes.data(), bytes.size());
  zip_source_close(target.get());
  return bytes;
}

Entries unzip(std::string_view archive_bytes, const ArchiveLimits& limits) {
  const Source source = source_of(archive_bytes);
  const Archive archive = open_archive(source, ZIP_RDONLY);
  Entries entries;
  for (const zip_stat_t& entry : list_files(archive, limits, archive_bytes.size())) {
    entries.emplace(entry.name, read_entry(archive, entry));
  }
  return entries;
}

}  // namespace hame
