// Package sharewire has the messages of the Delta Sharing protocol, for the client and the provider alike.
package sharewire

import (
	"strings"

	"lakeglass/internal/deltalog"
)

const (
	VersionHeader      = "Delta-Table-Version"
	CapabilitiesHeader = "Delta-Sharing-Capabilities"

	DeltaFormat   = "delta"
	ParquetFormat = "parquet"
)

// Capabilities has the values of each key of CapabilitiesHeader, in lower case.
type Capabilities map[string][]string

func ParseCapabilities(header string) Capabilities {
	capabilities := Capabilities{}
	for pair := range strings.SplitSeq(strings.ToLower(strings.ReplaceAll(header, " ", "")), ";") {
		if key, values, ok := strings.Cut(pair, "="); ok {
			capabilities[key] = strings.Split(values, ",")
		}
	}
	return capabilities
}

// Page is one page of a listing.
type Page struct {
	Items         []Item `json:"items"`
	NextPageToken string `json:"nextPageToken,omitempty"`
}

// Item is a share, a schema or a table.
type Item struct {
	Name   string `json:"name"`
	Schema string `json:"schema,omitempty"`
	Share  string `json:"share,omitempty"`
}

// Query is the body of a request for a table's files.
type Query struct {
	PredicateHints            []string `json:"predicateHints,omitempty"`
	JSONPredicateHints        string   `json:"jsonPredicateHints,omitempty"`
	LimitHint                 *int64   `json:"limitHint,omitempty"`
	Version                   *int64   `json:"version,omitempty"`
	Timestamp                 string   `json:"timestamp,omitempty"`
	StartingVersion           *int64   `json:"startingVersion,omitempty"`
	EndingVersion             *int64   `json:"endingVersion,omitempty"`
	IncludeHistoricalProtocol bool     `json:"includeHistoricalProtocol,omitempty"`
	MaxFiles                  int      `json:"maxFiles,omitempty"`
	PageToken                 string   `json:"pageToken,omitempty"`
	IncludeRefreshToken       bool     `json:"includeRefreshToken,omitempty"`
	RefreshToken              string   `json:"refreshToken,omitempty"`
	IdempotencyKey            string   `json:"idempotencyKey,omitempty"`
}

// Line is one line of an answer, in either format. One field is set.
type Line struct {
	Protocol *Protocol `json:"protocol,omitempty"`
	Metadata *Metadata `json:"metaData,omitempty"`
	File     *File     `json:"file,omitempty"`
	Add      *File     `json:"add,omitempty"`
	Remove   *File     `json:"remove,omitempty"`
	CDF      *File     `json:"cdf,omitempty"`
	End      *End      `json:"endStreamAction,omitempty"`
	Status   *Status   `json:"queryStatus,omitempty"`
}

// Protocol has Delta in the Delta format, and MinReaderVersion in the Parquet format.
type Protocol struct {
	MinReaderVersion int                `json:"minReaderVersion,omitempty"`
	Delta            *deltalog.Protocol `json:"deltaProtocol,omitempty"`
	Version          *int64             `json:"version,omitempty"`
}

// Metadata has Delta in the Delta format, and the same fields inline in the Parquet format.
type Metadata struct {
	*deltalog.Metadata
	Delta       *deltalog.Metadata `json:"deltaMetadata,omitempty"`
	Version     *int64             `json:"version,omitempty"`
	Size        *int64             `json:"size,omitempty"`
	NumFiles    *int64             `json:"numFiles,omitempty"`
	AccessModes []string           `json:"accessModes,omitempty"`
}

// File has Delta in the Delta format, and URL to Stats in the Parquet format. Times are milliseconds.
type File struct {
	ID              string             `json:"id"`
	URL             string             `json:"url,omitempty"`
	PartitionValues map[string]*string `json:"partitionValues,omitzero"`
	Size            int64              `json:"size,omitempty"`
	Stats           string             `json:"stats,omitempty"`
	Delta           *deltalog.Action   `json:"deltaSingleAction,omitempty"`
	VectorID        string             `json:"deletionVectorFileId,omitempty"`
	Version         *int64             `json:"version,omitempty"`
	Timestamp       int64              `json:"timestamp,omitempty"`
	Expiration      int64              `json:"expirationTimestamp,omitempty"`
}

// End closes a page. It carries any error that arose after the status was sent.
type End struct {
	RefreshToken  string `json:"refreshToken,omitempty"`
	NextPageToken string `json:"nextPageToken,omitempty"`
	Expiration    int64  `json:"minUrlExpirationTimestamp,omitempty"`
	Error         string `json:"errorMessage,omitempty"`
	ErrorStatus   int    `json:"httpStatusErrorCode,omitempty"`
}

// Status stands in for the answer to a query that is still running.
type Status struct {
	QueryID string `json:"queryId"`
	Status  string `json:"status"`
}

// Failure is the body of an error.
type Failure struct {
	Code    string `json:"errorCode"`
	Message string `json:"message"`
}

// Predicate is a node of jsonPredicateHints.
type Predicate struct {
	Op        string      `json:"op"`
	Children  []Predicate `json:"children"`
	Name      string      `json:"name"`
	Value     string      `json:"value"`
	ValueType string      `json:"valueType"`
}
