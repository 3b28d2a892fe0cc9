package datasets

import (
	"bufio"
	"encoding/binary"
	"errors"
	"io"
	"math"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/compress"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
)

var errDamaged = errors.New("the file is damaged or cut short")

// emptyOrPacked reads the empty page that some writers leave where every value is null.
type emptyOrPacked struct{ compress.Codec }

func (c emptyOrPacked) Decode(into, packed []byte) ([]byte, error) {
	if len(packed) == 0 {
		return into[:0], nil
	}
	return c.Codec.Decode(into, packed)
}

var codecs = parquet.FileCompressionCodecs(emptyOrPacked{&parquet.Snappy}, emptyOrPacked{&parquet.Gzip},
	emptyOrPacked{&parquet.Brotli}, emptyOrPacked{&parquet.Zstd}, emptyOrPacked{&parquet.Lz4Raw})

// openCheckedParquet holds every size that a file states to the limit on unpacking, since the
// library allocates what the footer and the pages claim.
func openCheckedParquet(section *io.SectionReader) (*parquet.File, error) {
	var end [8]byte
	if _, err := section.ReadAt(end[:], section.Size()-8); err != nil || int64(binary.LittleEndian.Uint32(end[:])) > section.Size() {
		return nil, errDamaged
	}
	file, err := parquet.OpenFile(section, section.Size(), parquet.SkipPageIndex(true),
		parquet.SkipBloomFilters(true), codecs)
	if err != nil {
		return nil, err
	}
	cells, unpacked := 0.0, 0.0
	for _, group := range file.Metadata().RowGroups {
		for _, c := range group.Columns {
			start := c.MetaData.DataPageOffset
			if c.MetaData.DictionaryPageOffset != 0 {
				start = c.MetaData.DictionaryPageOffset
			}
			if start < 0 || c.MetaData.TotalCompressedSize > section.Size()-start {
				return nil, errDamaged
			}
			claimed, err := pageClaims(io.NewSectionReader(section, start, c.MetaData.TotalCompressedSize), c.MetaData.Codec)
			if err != nil {
				return nil, err
			}
			cells, unpacked = cells+math.Abs(float64(group.NumRows)), unpacked+claimed
		}
	}
	return file, checkUnpacking(section.Size(), max(cells, unpacked))
}

// pageClaims adds up the bytes, or the values if those are more, that each page says it holds.
func pageClaims(pages *io.SectionReader, codec format.CompressionCodec) (claimed float64, err error) {
	buffered := bufio.NewReaderSize(nil, 256)
	for at := int64(0); at < pages.Size(); {
		rest := io.NewSectionReader(pages, at, pages.Size()-at)
		buffered.Reset(rest)
		var h format.PageHeader
		if err := thrift.NewDecoder(new(thrift.CompactProtocol).NewReader(buffered)).Decode(&h); err != nil {
			return 0, errDamaged
		}
		read, _ := rest.Seek(0, io.SeekCurrent)
		if at += read - int64(buffered.Buffered()) + int64(h.CompressedPageSize); h.CompressedPageSize < 0 || at > pages.Size() {
			return 0, errDamaged
		}
		v2 := h.DataPageHeaderV2
		claim := float64(max(h.UncompressedPageSize, h.DataPageHeader.V.NumValues, v2.V.NumValues, h.DictionaryPageHeader.V.NumValues))
		if codec == format.Snappy && (!v2.Valid || !v2.V.IsCompressed.Valid || v2.V.IsCompressed.V) { // which states its length again
			_, _ = buffered.Discard(int(v2.V.RepetitionLevelsByteLength) + int(v2.V.DefinitionLevelsByteLength))
			if length, err := binary.ReadUvarint(buffered); err == nil && h.CompressedPageSize > v2.V.RepetitionLevelsByteLength+v2.V.DefinitionLevelsByteLength {
				claim = max(claim, float64(length))
			}
		}
		claimed += max(claim, 0)
	}
	return claimed, nil
}
