package cacheplan

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// slimmingTransport drops the bulk from each item of tier 1's lists as it arrives. An informer
// holds a whole list, both encoded and decoded, before it transforms the first item.
type slimmingTransport struct {
	next  http.RoundTripper
	cache *plannedCache
}

func (t slimmingTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := t.next.RoundTrip(request)
	if err != nil || response.StatusCode != http.StatusOK || response.Header.Get("Content-Type") != runtime.ContentTypeProtobuf ||
		!strings.Contains(request.Header.Get("Accept"), "as=PartialObjectMetadataList") {
		return response, err
	}
	resource := resourceOf(request.URL.Path)
	kinds, _ := t.cache.live.RESTMapper().KindsFor(resource) // To a mapper, the core group is any group.
	if !slices.ContainsFunc(kinds, func(gvk schema.GroupVersionKind) bool {
		tiers := t.cache.tiers[gvk]
		return gvk.Group == resource.Group && tiers != nil && !tiers.kind.Whole && !t.cache.allMetadata[gvk]
	}) {
		return response, nil
	}
	body, err := slimList(response.Body)
	if err = errors.Join(err, response.Body.Close()); err != nil {
		return nil, fmt.Errorf("reading the metadata of %s: %w", resource.Resource, err)
	}
	response.Header.Del("Content-Length")
	response.Body, response.ContentLength = io.NopCloser(bytes.NewReader(body)), int64(len(body))
	return response, nil
}

// resourceOf reads the path of a list, which ends in {api,apis/GROUP}/VERSION[/namespaces/NAME]/RESOURCE.
func resourceOf(path string) schema.GroupVersionResource {
	parts := strings.Split("////"+path, "/") // No index below is then out of range.
	last := len(parts) - 1
	resource := parts[last]
	if parts[last-2] == "namespaces" {
		last -= 2
	}
	if parts[last-2] == "api" {
		parts[last-2] = ""
	}
	return schema.GroupVersionResource{Group: parts[last-2], Version: parts[last-1], Resource: resource}
}

// slimList rewrites a PartialObjectMetadataList in Kubernetes' protobuf: four bytes, and
// then a runtime.Unknown. The second field of that is the list, and the second field of the list is each item.
func slimList(in io.Reader) ([]byte, error) {
	magic := make([]byte, 4)
	if _, err := io.ReadFull(in, magic); err != nil {
		return nil, err
	}
	return appendMessage(magic, in, func(list io.Reader) ([]byte, error) {
		return appendMessage(nil, list, func(item io.Reader) ([]byte, error) {
			var partial metav1.PartialObjectMetadata
			encoded, err := io.ReadAll(item)
			if err = cmp.Or(err, partial.Unmarshal(encoded)); err != nil {
				return nil, err
			}
			dropBulk(&partial)
			return partial.Marshal()
		})
	})
}

// appendMessage copies a protobuf message to out, and has rewrite make each value of its second field.
func appendMessage(out []byte, message io.Reader, rewrite func(io.Reader) ([]byte, error)) ([]byte, error) {
	const wireTypeMask, varint, withLength, second = 7, 0, 2, 2<<3 | 2
	for in := bufio.NewReader(message); ; {
		tag, err := binary.ReadUvarint(in)
		if errors.Is(err, io.EOF) {
			return out, nil
		}
		number, numberErr := binary.ReadUvarint(in)
		switch out = binary.AppendUvarint(out, tag); {
		case err != nil || numberErr != nil:
			return nil, cmp.Or(err, io.ErrUnexpectedEOF)
		case tag&wireTypeMask == varint:
			out = binary.AppendUvarint(out, number)
			continue
		case tag&wireTypeMask != withLength:
			return nil, fmt.Errorf("unexpected protobuf tag %d", tag)
		}
		read, rest := io.ReadAll, &io.LimitedReader{R: in, N: int64(number)}
		if tag == second {
			read = rewrite
		}
		value, err := read(rest)
		if err != nil || rest.N != 0 {
			return nil, cmp.Or(err, io.ErrUnexpectedEOF)
		}
		out = append(binary.AppendUvarint(out, uint64(len(value))), value...)
	}
}
