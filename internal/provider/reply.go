package provider

import (
	"bufio"
	"cmp"
	"encoding/json"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"lakeglass/internal/deltalog"
	"lakeglass/internal/sharewire"
)

type kind int

const (
	added kind = iota
	removed
	changeData
	newProtocol
	newMetadata
)

// An entry is a line to be, after the first two.
type entry struct {
	kind   kind
	commit *deltalog.Commit
	file   *deltalog.File
}

// A reply is all the pages of an answer.
type reply struct {
	place
	pageSize int
	head     deltalog.Commit
	// commits is nil unless the answer is about a range, and whole is nil unless it has one version's files.
	commits []deltalog.Commit
	whole   []deltalog.File
	entries []entry

	dated, refreshable, laterMetadata, laterProtocols bool
}

func (a *reply) addFiles(commit *deltalog.Commit, k kind, files []deltalog.File) {
	for i := range files {
		a.entries = append(a.entries, entry{k, commit, &files[i]})
	}
}

func (a *reply) addState(commit, before *deltalog.Commit) {
	if a.laterProtocols && commit.Protocol != before.Protocol {
		a.entries = append(a.entries, entry{kind: newProtocol, commit: commit})
	}
	if a.laterMetadata && commit.Metadata != before.Metadata {
		a.entries = append(a.entries, entry{kind: newMetadata, commit: commit})
	}
}

// neededFeatures leaves out those that concern only the log, which a recipient never sees.
func neededFeatures(commits []deltalog.Commit) (features []string) {
	for _, commit := range commits {
		for _, feature := range commit.Protocol.ReaderFeatures {
			if name := strings.ToLower(feature); name != "v2checkpoint" && name != "vacuumprotocolcheck" && name != "columnmapping" {
				features = append(features, name)
			}
		}
		if isMapped(commit.Metadata) {
			features = append(features, "columnmapping")
		}
	}
	slices.Sort(features)
	return slices.Compact(features)
}

// format prefers Parquet, which every client reads, for a table that it can describe.
func (r *request) format(a *reply) (string, error) {
	needed, accepted := neededFeatures(append([]deltalog.Commit{a.head}, a.commits...)), r.capabilities["responseformat"]
	if len(needed) == 0 && (accepted == nil || slices.Contains(accepted, sharewire.ParquetFormat)) {
		return sharewire.ParquetFormat, nil
	}
	lacks := func(feature string) bool { return !slices.Contains(r.capabilities["readerfeatures"], feature) }
	if slices.Contains(accepted, sharewire.DeltaFormat) && !slices.ContainsFunc(needed, lacks) {
		return sharewire.DeltaFormat, nil
	}
	refused := invalid("the table needs a client that asks for responseformat=delta;readerfeatures=%s", strings.Join(needed, ","))
	refused.Code = "DS_UNSUPPORTED_DELTA_TABLE_FEATURES"
	return "", refused
}

func (r *request) respond(a *reply) error {
	format, err := r.format(a)
	if err != nil {
		return err
	}
	page, end := a.entries[min(a.offset, int64(len(a.entries))):], &sharewire.End{}
	if a.pageSize > 0 && a.pageSize < len(page) {
		page, end.NextPageToken = page[:a.pageSize], place{a.first, a.last, a.offset + int64(a.pageSize)}.token()
	}
	if a.refreshable {
		end.RefreshToken = place{first: a.first}.token()
	}
	for _, e := range page {
		if err := r.complete(e.file); err != nil {
			return err
		}
	}
	capabilities, promised := "responseformat="+format, slices.Contains(r.capabilities["includeendstreamaction"], "true")
	if promised {
		capabilities += ";includeendstreamaction=true"
	}
	header := r.w.Header()
	if scheme := strings.ToLower(r.Header.Get("Fileidhash")); scheme == sharewire.DeltaFormat || scheme == sharewire.ParquetFormat {
		header.Set("Fileidhash", scheme) // a file has the same id in both
	} else if scheme != "" {
		return invalid("fileidhash must be parquet or delta")
	}
	header.Set("Content-Type", "application/x-ndjson; charset=utf-8")
	header.Set(sharewire.VersionHeader, strconv.FormatInt(a.first, 10))
	header.Set(sharewire.CapabilitiesHeader, capabilities)
	r.w.WriteHeader(http.StatusOK)

	buffer := bufio.NewWriter(r.w)
	defer buffer.Flush()
	out, lines := json.NewEncoder(buffer), &speller{request: r, reply: a, isDelta: format == sharewire.DeltaFormat, expires: time.Now().Add(r.provider.URLLife).UnixMilli()}
	out.SetEscapeHTML(false)
	for i, e := range append([]entry{{kind: newProtocol, commit: &a.head}, {kind: newMetadata, commit: &a.head}}, page...) {
		// The Parquet format has no line for a later protocol.
		if (i == 0 || e.kind != newProtocol || lines.isDelta) && out.Encode(lines.line(e)) != nil {
			return nil // the client has gone
		}
	}
	if end.Expiration = lines.expires; promised || a.pageSize > 0 || a.refreshable {
		_ = out.Encode(sharewire.Line{End: end})
	}
	return nil
}

// A speller turns a reply's entries into lines.
type speller struct {
	*request
	*reply
	isDelta bool
	expires int64
}

func (s *speller) line(e entry) sharewire.Line {
	switch {
	case e.kind == newMetadata:
		return sharewire.Line{Metadata: s.metadataLine(e.commit)}
	case e.kind != newProtocol:
		return s.fileLine(e)
	case !s.isDelta:
		return sharewire.Line{Protocol: &sharewire.Protocol{MinReaderVersion: 1}}
	case s.commits != nil && s.laterProtocols:
		return sharewire.Line{Protocol: &sharewire.Protocol{Delta: e.commit.Protocol, Version: &e.commit.Version}}
	}
	return sharewire.Line{Protocol: &sharewire.Protocol{Delta: e.commit.Protocol}}
}

func (s *speller) metadataLine(commit *deltalog.Commit) *sharewire.Metadata {
	m := *commit.Metadata
	line := &sharewire.Metadata{Delta: &m}
	if s.isDelta {
		// Clients rebuild a log from these lines, and would look in it for timestamps that the protocol cannot carry.
		m.Configuration = maps.Clone(m.Configuration)
		maps.DeleteFunc(m.Configuration, func(name, _ string) bool { return strings.Contains(strings.ToLower(name), "incommittimestamp") })
	} else {
		m.Format.Options, m.CreatedTime, m.Configuration = nil, 0, map[string]string{}
		if hasFeed(commit.Metadata) {
			m.Configuration["enableChangeDataFeed"] = "true"
		}
		line = &sharewire.Metadata{Metadata: &m}
	}
	if s.dated {
		line.Version = &commit.Version
	}
	if s.whole != nil {
		line.NumFiles, line.Size = new(int64(len(s.whole))), new(int64)
		for _, file := range s.whole {
			*line.Size += max(file.Size, 0)
		}
	}
	return line
}

func (s *speller) fileLine(e entry) sharewire.Line {
	file, line := *e.file, &sharewire.File{ID: s.idOf(e.file.Path), Expiration: s.expires}
	file.Path, file.DataChange, file.Extended = s.sign(file.Path, s.expires), new(e.kind != changeData), e.kind == removed
	if s.dated {
		line.Version, line.Timestamp = &e.commit.Version, e.commit.Time.UnixMilli()
	}
	if !s.isDelta {
		line.URL, line.PartitionValues, line.Size, line.Stats = file.Path, map[string]*string{}, file.Size, file.Stats
		for column, value := range file.PartitionValues {
			line.PartitionValues[column] = cmp.Or(value, new(""))
		}
		if s.commits == nil {
			return sharewire.Line{File: line}
		}
		return [...]sharewire.Line{added: {Add: line}, removed: {Remove: line}, changeData: {CDF: line}}[e.kind]
	}
	if stored := file.DeletionVector; stored != nil && stored.Storage == deltalog.AtPath {
		vector := *stored
		vector.Location, line.VectorID, file.DeletionVector = s.sign(stored.Location, s.expires), s.idOf(stored.Location), &vector
	}
	line.Delta = &[]deltalog.Action{added: {Add: &file}, removed: {Remove: &file}, changeData: {ChangeData: &file}}[e.kind]
	return sharewire.Line{File: line}
}
