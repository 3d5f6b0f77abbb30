package main

import (
	"mppd/internal/external/location"
	"mppd/internal/external/location/cloud"
	"mppd/internal/external/location/hdfs"
)

var remoteServices = map[location.Service]location.Connector{
	location.Azure: cloud.Azure, location.S3: cloud.S3, location.HDFS: hdfs.Connect,
}

// places returns where SQL may read and write files.
func (o nodeOptions) places() location.Places {
	return location.Places{Roots: o.externalRoots, Private: []string{o.data}, Remote: remoteServices, Mappings: o.mappings}
}
