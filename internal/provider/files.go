package provider

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/url"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"lakeglass/internal/deltalog"
	"lakeglass/internal/hidden"
	"lakeglass/internal/livetable"
	"lakeglass/internal/localfiles"
)

func (p *Provider) filesOf(table *livetable.Table) localfiles.Logged {
	return localfiles.Logged{Root: table.Location, Confined: true, Allowed: p.allowed}
}

// complete normalizes and checks a file's paths, and finds a size that the log lacks. The file may be nil.
func (r *request) complete(file *deltalog.File) error {
	if file == nil {
		return nil
	}
	files, paths := r.provider.filesOf(r.table), []*string{&file.Path}
	if v := file.DeletionVector; v != nil && v.Storage == deltalog.AtPath {
		paths = append(paths, &v.Location)
	}
	for _, path := range paths {
		*path = files.Normalize(*path)
		switch _, rest, err := files.Within(*path); {
		case errors.Is(err, localfiles.ErrOutside):
			return invalid("the table's log names a file outside its folder, which is not shared; the server's operator can allow that with --allow-path")
		case err != nil:
			return invalid("%v", err)
		case hidden.Dotted(filepath.ToSlash(rest)):
			return invalid("the table's log names a file whose name starts with a dot, which is not shared")
		}
	}
	if file.Size <= 0 {
		info, err := files.Stat(file.Path)
		if err != nil {
			return fmt.Errorf("%s: %w", file.Path, err)
		}
		file.Size = info.Size()
	}
	return nil
}

// idOf covers the folder, so that two copies of a table which went their own ways share no id in a recipient's cache.
func (r *request) idOf(path string) string {
	digest := sha256.Sum256([]byte(r.table.Location + "\x00" + path))
	return hex.EncodeToString(digest[:16])
}

func (p *Provider) signature(table, path, expires string) string {
	mac := hmac.New(sha256.New, p.key)
	mac.Write([]byte(table + "\x00" + path + "\x00" + expires))
	return hex.EncodeToString(mac.Sum(nil))
}

// Origin is where a request's client reaches this server: public, unless that is empty.
func Origin(public string, r *http.Request) string {
	switch {
	case public != "":
		return public
	case r.TLS != nil:
		return "https://" + r.Host
	}
	return "http://" + r.Host
}

// sign spells the path in base64, since clients differ in how often they unescape a URL.
// Delta Kernel fetches a URL over HTTP only if it has the parameter of some cloud's signature, such as sp.
func (r *request) sign(path string, expires int64) string {
	table, when, name := base64.RawURLEncoding.EncodeToString([]byte(r.table.Name)), strconv.FormatInt(expires, 10), "data.parquet"
	if filepath.Ext(path) == ".bin" {
		name = "deletes.bin"
	}
	path = base64.RawURLEncoding.EncodeToString([]byte(r.provider.shorten(r.table, path)))
	params := url.Values{"sp": {"r"}, "expires": {when}, "signature": {r.provider.signature(table, path, when)}}
	return Origin(r.origin, r.Request) + Prefix + "/files/" + table + "/" + path + "/" + name + "?" + params.Encode()
}

// shorten puts an allowed folder's number in its place, so that a URL does not tell where the server keeps its files.
func (p *Provider) shorten(table *livetable.Table, path string) string {
	if localfiles.IsInside(path) {
		return ":" + path
	}
	folder, rest, _ := p.filesOf(table).Within(path) // complete has checked it
	return strconv.Itoa(slices.Index(p.allowed.Folders(), folder)) + ":" + rest
}

func (p *Provider) lengthen(short string) string {
	number, rest, _ := strings.Cut(short, ":")
	if at, err := strconv.Atoi(number); err == nil {
		return filepath.Join(p.allowed.Folders()[at], rest)
	}
	return rest
}

// serveFile words its refusals as S3 does, which is what clients look for.
func (p *Provider) serveFile(w http.ResponseWriter, r *http.Request) {
	refuse := func(status int, code string) {
		w.Header().Set("Content-Type", "application/xml")
		w.WriteHeader(status)
		fmt.Fprintf(w, "<Error><Code>%s</Code></Error>", code)
	}
	table, path, when := r.PathValue("table"), r.PathValue("path"), r.FormValue("expires")
	if !hmac.Equal([]byte(r.FormValue("signature")), []byte(p.signature(table, path, when))) {
		refuse(http.StatusForbidden, "SignatureDoesNotMatch")
		return
	}
	// The signature shows that these are well formed.
	expires, _ := strconv.ParseInt(when, 10, 64)
	name, _ := base64.RawURLEncoding.DecodeString(table)
	inside, _ := base64.RawURLEncoding.DecodeString(path)
	if time.Now().UnixMilli() > expires {
		refuse(http.StatusForbidden, "ExpiredToken")
		return
	}
	file, _, err := p.filesOf(p.find(string(name))).OpenRegular(p.lengthen(string(inside)))
	switch {
	case errors.Is(err, fs.ErrNotExist):
		refuse(http.StatusNotFound, "NoSuchKey")
	case err != nil:
		refuse(http.StatusForbidden, "AccessDenied")
	default:
		defer file.Close()
		w.Header().Set("Content-Type", "application/octet-stream")
		http.ServeContent(w, r, "", time.Time{}, file)
	}
}
