package imageops

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"image"
	"io"
)

// metadata is what a file says that the decoders do not pass on.
type metadata struct {
	gray        bool  // the colour is grey, although it may decode as RGBA
	alpha       bool  // there are four channels, although the last may be opaque
	orientation int   // as in EXIF
	leastBytes  int64 // no smaller file can hold the pixels
}

const (
	pngMagic     = "\x89PNG\r\n\x1a\n"
	deflateRatio = 1032 // the most that deflate can compress by
	lzwRatio     = 2731 // 4096 bytes from a 12-bit code
)

// inspectPNG reads the chunks of a file whose IHDR chunk is known to be valid.
func inspectPNG(data []byte, size image.Point) (metadata, error) {
	const (
		framing   = 12 // length, type and checksum
		usesColor = 2
	)
	samplesByColorType := map[uint8]int64{0: 1, 2: 3, 3: 1, 4: 2, 6: 4}
	var meta metadata
	for rest := data[len(pngMagic):]; len(rest) >= framing; {
		length := int64(binary.BigEndian.Uint32(rest))
		if length > int64(len(rest)-framing) {
			break
		}
		body := rest[8:][:length]
		switch kind := string(rest[4:8]); {
		case kind == "IHDR" && length == 13:
			depth, colorType := int64(body[8]), body[9]
			meta.gray = colorType&usesColor == 0
			meta.leastBytes = area(size) * samplesByColorType[colorType] * depth / 8 / deflateRatio
		case kind == "eXIf":
			meta.orientation = exifOrientation(body)
		case kind == "acTL" && length == 8 && binary.BigEndian.Uint32(body) > 1:
			return meta, fmt.Errorf("the PNG is an animation of %d frames; save them as separate images", binary.BigEndian.Uint32(body))
		case kind == "IEND":
			return meta, nil
		}
		rest = rest[framing+length:]
	}
	return meta, io.ErrUnexpectedEOF
}

func inspectJPEG(data []byte, size image.Point) (metadata, error) {
	const (
		app1        = 0xe1
		startOfScan = 0xda
		fill        = 0xff
	)
	meta := metadata{leastBytes: area(size) / 64 / 8} // at least a bit for each 8×8 block
	for rest := data[2:]; len(rest) >= 4 && rest[0] == fill && rest[1] != startOfScan; {
		if rest[1] == fill {
			rest = rest[1:]
			continue
		}
		end := 2 + int(binary.BigEndian.Uint16(rest[2:]))
		if end < 4 || end > len(rest) {
			break
		}
		if exif, ok := bytes.CutPrefix(rest[4:end], []byte("Exif\x00\x00")); ok && rest[1] == app1 {
			meta.orientation = exifOrientation(exif)
			break
		}
		rest = rest[end:]
	}
	if !bytes.Contains(data, []byte("\xff\xd9")) { // end of image
		return meta, io.ErrUnexpectedEOF
	}
	return meta, nil
}

// Tags of TIFF 6.0.
const (
	tagNewSubfileType      = 254
	tagBitsPerSample       = 258
	tagCompression         = 259
	tagOrientation         = 274
	tagSamplesPerPixel     = 277
	tagPlanarConfiguration = 284
)

func inspectTIFF(data []byte, size image.Point) (metadata, error) {
	const (
		separatePlanes    = 2
		reducedResolution = 1
		mostPreviews      = 64
	)
	first, ok := firstDirectory(data)
	if !ok {
		return metadata{}, io.ErrUnexpectedEOF
	}
	samples := max(first.value(tagSamplesPerPixel), 1)
	if samples > 1 && first.value(tagPlanarConfiguration) == separatePlanes {
		return metadata{}, errors.New("the TIFF stores its channels as separate planes, which is not supported")
	}
	if first.value(tagNewSubfileType)&reducedResolution != 0 {
		return metadata{}, errors.New("the TIFF starts with a preview, as camera raw files do, which is not supported")
	}
	// Thumbnails and the levels of a pyramid are not pages.
	for d, n := first, 0; d.next != 0; n++ {
		if d, ok = d.directoryAt(d.next); !ok {
			return metadata{}, io.ErrUnexpectedEOF
		}
		if d.value(tagNewSubfileType)&reducedResolution == 0 || n == mostPreviews {
			return metadata{}, errors.New("the TIFF has several pages; save them as separate images")
		}
	}

	meta := metadata{alpha: samples == 4, orientation: first.orientation()}
	rawBytes := area(size) * min(samples, 4) * min(max(first.value(tagBitsPerSample), 1), 16) / 8
	switch first.value(tagCompression) {
	case 0, 1: // none
		meta.leastBytes = rawBytes
	case 3, 4: // fax, which needs at least a bit for each row
		meta.leastBytes = int64(size.Y) / 8
	default:
		meta.leastBytes = rawBytes / lzwRatio
	}
	return meta, nil
}

func area(size image.Point) int64 { return int64(size.X) * int64(size.Y) }

// exifOrientation treats damaged EXIF data as viewers do: the image is upright.
func exifOrientation(exif []byte) int {
	d, _ := firstDirectory(exif)
	return d.orientation()
}

// A directory is a table of tags in a TIFF file, which EXIF data also is.
type directory struct {
	file    []byte
	order   binary.ByteOrder
	entries []byte
	next    int64
}

const entryBytes = 12

func firstDirectory(file []byte) (directory, bool) {
	if len(file) < 8 {
		return directory{}, false
	}
	d := directory{file: file, order: binary.LittleEndian}
	if file[0] == 'M' {
		d.order = binary.BigEndian
	}
	return d.directoryAt(int64(d.order.Uint32(file[4:])))
}

func (d directory) directoryAt(offset int64) (directory, bool) {
	if offset+2 > int64(len(d.file)) {
		return directory{}, false
	}
	n, rest := int(d.order.Uint16(d.file[offset:]))*entryBytes, d.file[offset+2:]
	if n+4 > len(rest) {
		return directory{}, false
	}
	d.entries, d.next = rest[:n], int64(d.order.Uint32(rest[n:]))
	return d, true
}

// value returns the first value of an integer tag, or 0 if there is none.
func (d directory) value(tag uint16) int64 {
	const short, long = 3, 4
	for e := d.entries; len(e) > 0; e = e[entryBytes:] {
		if d.order.Uint16(e) != tag {
			continue
		}
		kind, count, field := d.order.Uint16(e[2:]), d.order.Uint32(e[4:]), int64(d.order.Uint32(e[8:]))
		switch {
		case kind == long && count == 1:
			return field
		case kind == short && count <= 2:
			return int64(d.order.Uint16(e[8:]))
		case kind == short && field+2 <= int64(len(d.file)):
			return int64(d.order.Uint16(d.file[field:]))
		}
	}
	return 0
}

func (d directory) orientation() int {
	if o := d.value(tagOrientation); o <= 8 {
		return int(o)
	}
	return 0
}
