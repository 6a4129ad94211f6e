package bundle

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/skillvisa/skillvisa/internal/base/signkey"
	"github.com/skillvisa/skillvisa/internal/base/workdir"
	"github.com/skillvisa/skillvisa/internal/dev/testkit"
	"github.com/skillvisa/skillvisa/internal/dev/testsign"
	"github.com/skillvisa/skillvisa/internal/evaluate/config"
)

// release is a signed bundle, and a pull into a layer that trusts its signer.
type release struct {
	Pull
	t                 *testing.T
	packed, signature []byte
}

func newRelease(t *testing.T) *release {
	key := testsign.NewKey()
	top := testkit.Machine(t, map[string]string{
		"source/config.yaml": "profile: strict",
		"layer/config.yaml":  "signers: [{name: security, key: key.pub}]\npolicy_signers: [security]",
		"layer/key.pub":      string(signkey.EncodePublic(&key.PublicKey)),
	})
	packed := build(t, filepath.Join(top, "source"), 1)
	return &release{Pull{Kind: config.User, Dir: filepath.Join(top, "layer"), Where: workdir.Place{Dir: top}, Now: time.Now()}, t, packed, must(Sign(packed, key))}
}

func (r *release) serve(handler http.HandlerFunc) string {
	server := httptest.NewTLSServer(handler)
	r.t.Cleanup(server.Close)
	r.Transport = server.Client().Transport
	return server.URL
}

func (r *release) file(request *http.Request) []byte {
	if strings.HasSuffix(request.URL.Path, SignatureSuffix) {
		return r.signature
	}
	return r.packed
}

// expect pulls, and wants an error with this text or, if that is empty, none.
func (r *release) expect(want string) *Pulled {
	r.t.Helper()
	pulled, err := r.Do(r.t.Context())
	if (err == nil) != (want == "") || err != nil && (!strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "secret")) {
		r.t.Fatalf("got %v, want %q and no secret", err, want)
	}
	return pulled
}

func TestSignatureAddress(t *testing.T) {
	r := newRelease(t)
	files := map[string][]byte{
		"/a%2Fb.tgz?ref=secret": r.packed, "/a%2Fb.tgz.sig?ref=secret": r.signature,
		"/a%2Fb%20c": r.packed, "/a%2Fb%20c.sig": r.signature, "/b/raw": r.packed, "/b.sig/raw": r.signature,
	}
	server := r.serve(func(w http.ResponseWriter, request *http.Request) {
		if files[request.RequestURI] == nil {
			w.WriteHeader(http.StatusNotFound)
		}
		_, _ = w.Write(files[request.RequestURI])
	})
	for _, c := range [][3]string{
		{server + "/a%2Fb.tgz?ref=secret", "", ""},
		{server + "/a%2Fb c", "", ""},
		{server + "/b/raw", "", "--signature"},
		{server + "/b/raw", server + "/b.sig/raw", ""},
		{server + "/b/raw", server + "/absent?secret", "404"},
		{server + "/b/raw", strings.Replace(server, "https", "http", 1), "only files and https"},
		{server + "/%zz?secret", "", "malformed"},
	} {
		r.Source, r.Signature = c[0], c[1]
		r.expect(c[2])
	}
}

func TestContentEncoding(t *testing.T) {
	zip := func(content []byte) []byte {
		var out bytes.Buffer
		zipped := gzip.NewWriter(&out)
		_, _ = zipped.Write(content)
		_ = zipped.Close()
		return out.Bytes()
	}
	r := newRelease(t)
	server := r.serve(func(w http.ResponseWriter, request *http.Request) {
		w.Header().Set("Content-Encoding", "gzip")
		content := r.file(request)
		switch request.URL.RawQuery {
		case "compressed":
			content = zip(content)
		case "bomb":
			content = zip(append([]byte(gzipMagic), make([]byte, config.MaxShipmentBytes)...))
		}
		_, _ = w.Write(content)
	})
	for query, want := range map[string]string{"labelled": "", "compressed": "", "bomb": "limit of 64 MiB"} {
		r.Source = server + "/b?" + query
		r.expect(want)
	}
}

func TestTokenStaysWithItsServer(t *testing.T) {
	r := newRelease(t)
	other := r.serve(func(w http.ResponseWriter, request *http.Request) {
		if got := request.Header.Get("Authorization") + request.Referer(); got != "" {
			t.Errorf("another server got %q", got)
		}
		_, _ = w.Write(r.file(request))
	})
	server := r.serve(func(w http.ResponseWriter, request *http.Request) {
		switch {
		case request.Header.Get("Authorization") != "Bearer secret":
			w.WriteHeader(http.StatusUnauthorized)
		case request.URL.RawQuery == "here":
			http.Redirect(w, request, request.URL.Path, http.StatusFound)
		case request.URL.RawQuery == "away":
			http.Redirect(w, request, other+request.URL.Path, http.StatusFound)
		default:
			_, _ = w.Write(r.file(request))
		}
	})
	r.Source = server + "/b?here"
	r.expect("401")
	r.Token = "secret"
	r.expect("")
	r.Source = server + "/b?away"
	r.expect("")
	r.Signature = other + "/b.sig"
	r.expect("")
}

func TestReadToken(t *testing.T) {
	dir := testkit.Tree(t, map[string]string{"saved": "\uFEFFsecret\r\n", "empty": "\n", "header": "Bearer secret"})
	t.Setenv(TokenVariable, "other\n")
	if got, err := ReadToken(""); got != "other" || err != nil {
		t.Errorf("from the variable: %q, %v", got, err)
	}
	for name, want := range map[string]string{"saved": "secret", "empty": "", "header": "", "secret": ""} {
		if got, err := ReadToken(filepath.Join(dir, name)); got != want || (err == nil) != (want != "") || err != nil && strings.Contains(err.Error(), "secret") {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
	}
}

func TestETagSavesOnlyTheDownload(t *testing.T) {
	r := newRelease(t)
	var downloads atomic.Int32
	r.Source = r.serve(func(w http.ResponseWriter, request *http.Request) {
		w.Header().Set("ETag", `"1"`)
		if request.Header.Get("If-None-Match") == `"1"` {
			w.WriteHeader(http.StatusNotModified)
			return
		}
		if request.URL.Path == "/b" {
			downloads.Add(1)
		}
		_, _ = w.Write(r.file(request))
	}) + "/b?secret"
	step := func(name string, changed bool, want int32) {
		t.Helper()
		if got := r.expect(""); got.Changed != changed || downloads.Load() != want {
			t.Errorf("%s: got %+v after %d downloads", name, got, downloads.Load())
		}
	}
	step("first", true, 1)
	step("again", false, 1)
	if bytes.Contains(must(os.ReadFile(filepath.Join(r.Dir, cacheFile))), []byte("secret")) {
		t.Error("the address was stored")
	}
	testsign.Must(0, os.Remove(filepath.Join(r.Dir, config.PulledFile)))
	step("without pulled.json", true, 1)

	stored := func(content []byte) string {
		return `{"version":1,"source":"` + r.cacheKey() + `","etag":"\"1\"","content":` + string(must(json.Marshal(content))) + "}"
	}
	testkit.Write(t, r.Dir, map[string]string{cacheFile: stored(r.packed)})
	step("version 1 of the copy", false, 1)
	testkit.Write(t, r.Dir, map[string]string{cacheFile: stored([]byte("other"))})
	step("a stale copy", false, 2)
	testkit.Write(t, r.Dir, map[string]string{cacheFile: "{"})
	step("a damaged copy", false, 3)
	r.Source += "2"
	step("another address", false, 4)

	testkit.Write(t, r.Dir, map[string]string{"key.pub": string(signkey.EncodePublic(&testsign.NewKey().PublicKey))})
	r.expect("untrusted")
}

func TestRetries(t *testing.T) {
	r := newRelease(t)
	for _, c := range []struct {
		status          int
		wait            string
		failures, calls int32
		want            string
	}{
		{503, "0", 3, 4, ""},
		{429, "0", 9, 4, "429 Too Many Requests"},
		{503, "3600", 9, 1, "503 Service Unavailable"},
		{403, "0", 9, 1, "403 Forbidden"},
		{304, "0", 9, 1, "304"},
		{200, "", 1, 2, ""}, // cut short
	} {
		var calls atomic.Int32
		r.Source = r.serve(func(w http.ResponseWriter, request *http.Request) {
			if request.URL.Path == "/b" && calls.Add(1) <= c.failures {
				w.Header().Set("Retry-After", c.wait)
				w.Header().Set("Content-Length", "10")
				w.WriteHeader(c.status)
				return
			}
			_, _ = w.Write(r.file(request))
		}) + "/b"
		if r.expect(c.want); calls.Load() != c.calls {
			t.Errorf("%+v: got %d requests", c, calls.Load())
		}
	}
}
