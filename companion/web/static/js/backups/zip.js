// Packs a folder's files into a zip without compression, so that an unzipped backup is sent like any other.

const UTF8_NAMES = 0x800;
const VERSION = 20;
const FIRST_DAY = 0x21; // 1 January 1980

const CRC_TABLE = Uint32Array.from({ length: 256 }, (_, byte) => {
  let crc = byte;
  for (let bit = 0; bit < 8; bit++) crc = crc & 1 ? 0xedb88320 ^ (crc >>> 1) : crc >>> 1;
  return crc;
});

/** @param {Blob} file */
async function checksum(file) {
  const reader = file.stream().getReader();
  let crc = -1;
  for (let block = await reader.read(); !block.done; block = await reader.read()) {
    for (const byte of block.value) crc = CRC_TABLE[(crc ^ byte) & 0xff] ^ (crc >>> 8);
  }
  return ~crc;
}

/**
 * A zip's numbers are little-endian, and 16 or 32 bits long.
 * @param {number[]} numbers
 */
const short = (...numbers) => new Blob([Uint8Array.from(numbers.flatMap((n) => [n, n >>> 8]))]);
/** @param {number[]} numbers */
const long = (...numbers) => short(...numbers.flatMap((n) => [n, n >>> 16]));

/** @param {File[]} files */
export async function zipOf(files) {
  const entries = [];
  const directory = [];
  let offset = 0;
  for (const file of files) {
    const name = new Blob([file.webkitRelativePath]);
    const facts = [short(VERSION, UTF8_NAMES, 0, 0, FIRST_DAY), long(await checksum(file), file.size, file.size), short(name.size, 0)];
    const entry = new Blob([long(0x04034b50), ...facts, name, file]);
    entries.push(entry);
    directory.push(long(0x02014b50), short(VERSION), ...facts, short(0, 0, 0), long(0, offset), name);
    offset += entry.size;
  }
  const listing = new Blob(directory);
  return new Blob([...entries, listing, long(0x06054b50), short(0, 0, files.length, files.length), long(listing.size, offset), short(0)]);
}
