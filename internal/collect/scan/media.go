package scan

import (
	"path"
	"strings"

	"github.com/skillvisa/skillvisa/internal/base/leftover"
)

const (
	mpegAudioExtensions = ".mp3 .mp2 .mpga .aac"
	documentExtensions  = ".docx .xlsx .pptx .dotx .xltx .potx .ppsx .thmx .vsdx .odt .ods .odp .odg .pages .numbers .key"
	mediaExtensions     = mpegAudioExtensions + " " + documentExtensions + " .wav .ogg .opus .flac .m4a .aif .aiff .mid .caf .au .wma " +
		".mp4 .mov .webm .mkv .avi .mpg .flv .wmv .png .jpg .jpeg .gif .webp .bmp .tif .tiff .ico .cur .icns .avif .heic .psd .svg " +
		".glb .ttf .otf .ttc .woff .woff2 .eot .pdf"
)

// isMedia knows pictures, fonts, sound, video and documents by their first bytes. Where those say little, the name must agree.
func isMedia(extension string, content []byte) bool {
	at := func(offset int, marks ...string) bool {
		return len(content) > offset && startsWithAny(content[offset:], marks...)
	}
	switch {
	case listed(documentExtensions, extension) && at(0, "PK\x03\x04"),
		listed(mpegAudioExtensions, extension) && len(content) > 1 && content[0] == 0xff && content[1]&0xe0 == 0xe0,
		extension == ".eot" && at(34, "LP"),
		extension == ".mov" && at(4, "moov", "mdat", "wide", "free"):
		return true
	case listed(mediaExtensions, extension) && at(0, "FORM", "MThd", "caff", ".snd", "FLV\x01", "\x00\x00\x01\xba",
		"\x30\x26\xb2\x75", "\x00\x00\x02\x00", "8BPS", "glTF"):
		return true
	}
	return at(4, "ftyp") || at(0, "\x89PNG", "\xff\xd8\xff", "GIF8", "RIFF", "BM", "II*\x00", "MM\x00*", "\x00\x00\x01\x00", "icns",
		"\x00\x01\x00\x00", "OTTO", "ttcf", "true\x00", "wOFF", "wOF2", "%PDF-", "ID3", "\xff\xfb", "OggS", "fLaC", "\x1a\x45\xdf\xa3")
}

// looksInert is true of the names of media and of leftovers.
func looksInert(name string) bool {
	return listed(mediaExtensions, strings.ToLower(path.Ext(name))) || leftover.Named(name)
}

// runsFile notes a file that is started or handed to an interpreter, which makes it code whatever it looks like.
func (r *recorder) runsFile(file string) {
	if name := file[strings.LastIndexAny(file, `/\`)+1:]; name != "" && len(name) <= maxPathLength && !r.runs[name] {
		if r.runs == nil {
			r.runs = map[string]bool{}
		}
		r.runs[strings.Clone(name)] = true
	}
}
