package share

import (
	"bufio"
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"lakeglass/internal/deltalog"
	"lakeglass/internal/sharewire"
)

// A page is one response about a table.
type page struct {
	Listing
	format string
	urls   []signedURL
	end    sharewire.End
	// status is set, and nothing else, while the query is still running.
	status *sharewire.Status
	// noURLs says that the table is shared only through cloud credentials.
	noURLs                   bool
	hasProtocol, hasMetadata bool
	// changed has the protocols and metadata that came after the first.
	changed []sharewire.Line
}

// len is how many lines are kept.
func (p *page) len() int { return len(p.Files) + len(p.changed) }

// decodingError passes on a failure to read, for send to word.
func (c *Client) decodingError(err error) error {
	if _, ok := errors.AsType[*json.SyntaxError](err); ok {
		return fail(ErrAnswer, "%s did not answer in Delta Sharing's JSON; check the profile's endpoint", c.who)
	}
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fail(ErrAnswer, "%s sent a value of the wrong type for %q", c.who, c.redact(mismatch.Field))
	}
	return err
}

// versionOf leaves a bit to spare, so that counting on from a version cannot overflow.
func (c *Client) versionOf(response *http.Response) (int64, error) {
	version, err := strconv.ParseUint(response.Header.Get(sharewire.VersionHeader), 10, 62)
	if err != nil {
		return 0, fail(ErrAnswer, "%s did not say which version it answered for; check the profile's endpoint", c.who)
	}
	return int64(version), nil
}

// linesOf does not search a line from its start again after each read, as bufio.ScanLines would. That takes minutes for a long one.
func linesOf(body io.Reader, longest int) *bufio.Scanner {
	lines, searched := bufio.NewScanner(body), 0
	lines.Buffer(nil, longest)
	lines.Split(func(data []byte, atEOF bool) (int, []byte, error) {
		if !atEOF && bytes.IndexByte(data[searched:], '\n') < 0 {
			searched = len(data)
			return 0, nil, nil
		}
		searched = 0
		return bufio.ScanLines(data, atEOF)
	})
	return lines
}

// readPage needs each file to state its version if they are those of a range.
func (c *Client) readPage(response *http.Response, isRange bool, m *meter) (*page, error) {
	p, ended := &page{}, false
	var versionErr error
	p.Version, versionErr = c.versionOf(response)
	lines := linesOf(response.Body, m.most.piece)
	for lines.Scan() {
		if err := m.count(len(lines.Bytes())+1, 0); err != nil {
			return nil, err
		}
		if len(bytes.TrimSpace(lines.Bytes())) == 0 {
			continue
		}
		var line sharewire.Line
		if err := json.Unmarshal(lines.Bytes(), &line); err != nil {
			if _, torn := errors.AsType[*json.SyntaxError](err); torn && lines.Bytes()[0] == '{' {
				// A server that fails in mid-line may still append the reason.
				if lines.Scan() && json.Unmarshal(lines.Bytes(), &line) == nil && line.End != nil && line.End.Error != "" {
					return nil, c.lateFailure(line.End)
				}
				return nil, failForNow(ErrCut, "the answer of %s was cut short in the middle of a line", c.who)
			}
			return nil, c.decodingError(err)
		}
		if line.End != nil && line.End.Error != "" {
			return nil, c.lateFailure(line.End)
		}
		kept := p.len()
		if err := p.take(line, isRange); errors.Is(err, errNoRange) {
			return nil, fail(ErrRejected, "%s sent %v", c.who, err)
		} else if err != nil {
			return nil, fail(ErrAnswer, "%s sent %v", c.who, err)
		} else if err := m.count(0, p.len()-kept); err != nil {
			return nil, err
		}
		ended = line.End != nil
	}
	promised := slices.Contains(sharewire.ParseCapabilities(response.Header.Get(sharewire.CapabilitiesHeader))["includeendstreamaction"], "true")
	switch {
	case errors.Is(lines.Err(), bufio.ErrTooLong):
		return nil, m.exceeded("a line of over %d MiB", m.most.piece>>20)
	case lines.Err() != nil:
		return nil, lines.Err()
	case p.status != nil && !p.hasProtocol:
		return p, nil
	case !p.hasProtocol || !p.hasMetadata || promised && !ended:
		return nil, failForNow(ErrCut, "the answer of %s was cut short: its last line is missing", c.who)
	case p.format == sharewire.DeltaFormat && c.options.ParquetFormat:
		return nil, fail(ErrAnswer, "%s answered in the Delta format, which was not asked for", c.who)
	case p.format == sharewire.ParquetFormat && p.ReaderVersion > 1:
		return nil, fail(ErrAnswer, "%s sent a table of reader version %d in the Parquet format, which cannot describe it", c.who, p.ReaderVersion)
	}
	p.status = nil
	return p, versionErr
}

func (c *Client) lateFailure(end *sharewire.End) error {
	f := fail(ErrUnavailable, "%s failed midway through its answer: %s", c.who, c.redact(end.Error))
	if end.ErrorStatus >= http.StatusBadRequest {
		byStatus := statusFailure(c.who, end.ErrorStatus, "")
		f.kind, f.passing = byStatus.kind, byStatus.passing
	}
	return f
}

// A server that does not know startingVersion answers with its latest version.
var errNoRange = errors.New("a version's files where changes were asked for")

// take ignores a line of an unknown kind, as the protocol asks.
func (p *page) take(line sharewire.Line, isRange bool) error {
	switch {
	case line.End != nil:
		p.end = *line.End
	case line.Status != nil:
		p.status = line.Status
	case line.Protocol != nil && !p.hasProtocol:
		p.hasProtocol, p.format = true, sharewire.ParquetFormat
		if p.setProtocol(line.Protocol); line.Protocol.Delta != nil {
			p.format = sharewire.DeltaFormat
		}
	case line.Metadata != nil && !p.hasMetadata:
		m := line.Metadata
		p.hasMetadata, p.noURLs = true, len(m.AccessModes) > 0 && !slices.ContainsFunc(m.AccessModes, func(mode string) bool { return strings.EqualFold(mode, "url") })
		p.TableFiles, p.TableBytes = valueOr(m.NumFiles, -1), valueOr(m.Size, -1)
		return p.setMetadata(m)
	case line.Protocol != nil && line.Protocol.Version == nil || line.Metadata != nil && line.Metadata.Version == nil:
		return errors.New("a second protocol or schema without its version")
	case line.Protocol != nil || line.Metadata != nil:
		p.changed = append(p.changed, line)
	case isRange && line.File != nil && line.File.Delta == nil:
		return errNoRange
	case line.Remove != nil:
		return p.takeFile(line.Remove, Removed, isRange)
	case line.CDF != nil:
		return p.takeFile(line.CDF, ChangeData, isRange)
	case line.File != nil || line.Add != nil:
		return p.takeFile(cmp.Or(line.File, line.Add), Added, isRange)
	}
	return nil
}

func valueOr(value *int64, otherwise int64) int64 {
	if value == nil {
		return otherwise
	}
	return *value
}

func timeOf(milliseconds int64) time.Time {
	if milliseconds == 0 {
		return time.Time{}
	}
	return time.UnixMilli(milliseconds).UTC()
}

func (s *State) setProtocol(line *sharewire.Protocol) {
	p := cmp.Or(line.Delta, &deltalog.Protocol{MinReaderVersion: line.MinReaderVersion})
	s.ReaderVersion, s.WriterVersion, s.ReaderFeatures, s.WriterFeatures = p.MinReaderVersion, p.MinWriterVersion, p.ReaderFeatures, p.WriterFeatures
}

func (s *State) setMetadata(line *sharewire.Metadata) error {
	m := cmp.Or(line.Delta, line.Metadata)
	if m == nil || m.Schema == "" {
		return errors.New("a table without a schema")
	} else if m.Format.Provider != "" && !strings.EqualFold(m.Format.Provider, "parquet") {
		return errors.New("a table whose files are not Parquet")
	}
	s.ID, s.Name, s.Description, s.Schema = m.ID, m.Name, m.Description, m.Schema
	s.PartitionColumns, s.Properties, s.Created = m.PartitionColumns, m.Configuration, timeOf(m.CreatedTime)
	return nil
}

func (p *page) takeFile(line *sharewire.File, action Action, isRange bool) error {
	stated := &deltalog.File{Path: line.URL, PartitionValues: line.PartitionValues, Size: line.Size, Stats: line.Stats}
	if a := line.Delta; a != nil {
		if stated = cmp.Or(a.Add, a.Remove, a.ChangeData); a.Remove != nil {
			action = Removed
		} else if a.ChangeData != nil {
			action = ChangeData
		}
	}
	switch {
	case stated == nil || stated.Path == "":
		return errors.New("a file without a URL")
	case isRange && line.Version == nil:
		return errNoRange
	case !isRange && action != Added:
		return errors.New("changes where a version's files were asked for")
	case isRange && action != ChangeData && stated.DataChange != nil && !*stated.DataChange:
		return nil
	}
	file := File{
		Action: action, ID: plainID(line.ID, stated.Path), Size: max(cmp.Or(stated.Size, line.Size), 0), Stats: stated.Stats,
		Version: p.Version, Time: timeOf(line.Timestamp), BaseRowID: stated.BaseRowID, RowVersion: stated.RowVersion,
	}
	if isRange {
		file.Version = *line.Version
	}
	if len(stated.PartitionValues) > 0 {
		file.PartitionValues = make(map[string]string, len(stated.PartitionValues))
		for column, value := range stated.PartitionValues {
			file.PartitionValues[column] = *cmp.Or(value, new(string))
		}
	}
	p.urls = append(p.urls, signedURL{id: file.ID, url: stated.Path, size: file.Size, expires: timeOf(line.Expiration)})
	if v := stated.DeletionVector; v != nil {
		file.Deletes = &DeletionVector{Offset: valueOr(v.Offset, 0), Size: v.Size, Rows: v.Cardinality}
		switch v.Storage {
		case deltalog.Inline:
			file.Deletes.Inline = v.Location
		case deltalog.AtPath:
			file.Deletes.FileID = "dv-" + plainID(line.VectorID, v.Location)
			p.urls = append(p.urls, signedURL{id: file.Deletes.FileID, url: v.Location, expires: timeOf(line.Expiration)})
		default:
			return errors.New("a deletion vector without a URL")
		}
	}
	p.Files = append(p.Files, file)
	return nil
}

var plain = regexp.MustCompile(`^[\w-]{1,128}$`)

// plainID is safe to show and to put in a path. Without an id, a file goes by its URL less the signature.
func plainID(id, url string) string {
	if plain.MatchString(id) {
		return id
	}
	unsigned, _, _ := strings.Cut(url, "?")
	digest := sha256.Sum256([]byte(cmp.Or(id, unsigned)))
	return hex.EncodeToString(digest[:16])
}

// laterStates applies the changes of protocol and metadata in the order of their versions, since lines may come in any.
func laterStates(state State, changed []sharewire.Line) (later []State, err error) {
	versionOf := func(line sharewire.Line) int64 {
		if line.Protocol != nil {
			return *line.Protocol.Version
		}
		return *line.Metadata.Version
	}
	slices.SortStableFunc(changed, func(a, b sharewire.Line) int { return cmp.Compare(versionOf(a), versionOf(b)) })
	first := state.Version
	for _, line := range changed {
		if state.Version = versionOf(line); state.Version <= first {
			continue
		}
		if line.Protocol != nil {
			state.setProtocol(line.Protocol)
		} else if err := state.setMetadata(line.Metadata); err != nil {
			return nil, err
		}
		if last := len(later) - 1; last >= 0 && later[last].Version == state.Version {
			later = later[:last]
		}
		later = append(later, state)
	}
	return later, nil
}
