package delta

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

const newestReaderVersion = 3

// readerFeatures lists what Lakeglass reads. A preview differs in nothing that matters to a reader.
var readerFeatures = []string{
	"columnMapping", "deletionVectors", "timestampNtz", "typeWidening", "v2Checkpoint",
	"vacuumProtocolCheck", "variantShredding", "variantType",
}

type protocol struct {
	readerVersion, writerVersion   int64
	readerFeatures, writerFeatures []string
}

func parseProtocol(s *scanner) *protocol {
	p := &protocol{}
	for key := range s.members() {
		switch key {
		case "minReaderVersion":
			p.readerVersion = s.integer(0)
		case "minWriterVersion":
			p.writerVersion = s.integer(0)
		case "readerFeatures":
			p.readerFeatures = s.strings()
		case "writerFeatures":
			p.writerFeatures = s.strings()
		}
	}
	return p
}

func (p *protocol) check() error {
	var needs []string
	if p.readerVersion > newestReaderVersion {
		needs = append(needs, fmt.Sprintf("reader version %d (the newest known is %d)", p.readerVersion, newestReaderVersion))
	}
	for _, feature := range p.readerFeatures {
		switch name := strings.TrimSuffix(feature, "-preview"); {
		case name == "catalogManaged" || name == "catalogOwned":
			return fmt.Errorf("it has the reader feature %q: only its catalog knows which commits count, so the folder alone cannot be read", feature)
		case !slices.Contains(readerFeatures, name):
			needs = append(needs, fmt.Sprintf("the reader feature %q", feature))
		}
	}
	if needs != nil {
		return errors.New("it needs " + strings.Join(needs, " and ") + ", which Lakeglass does not support")
	}
	return nil
}

// features includes those that a version number from before table features implies.
func (p *protocol) features() []string {
	features := slices.Concat(p.readerFeatures, p.writerFeatures)
	impliedBy := [][]string{
		2: {"appendOnly", "invariants"}, 3: {"checkConstraints"}, 4: {"changeDataFeed", "generatedColumns"},
		5: {"columnMapping"}, 6: {"identityColumns"},
	}
	if 0 <= p.writerVersion && p.writerVersion < int64(len(impliedBy)) {
		features = append(features, slices.Concat(impliedBy[:p.writerVersion+1]...)...)
	}
	slices.Sort(features)
	return slices.Compact(features)
}
