//go:build integration

package storage

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/container"
	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/sas"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/service/s3"

	"mppd/internal/external/location"
	"mppd/internal/external/location/cloud"
	"mppd/internal/external/location/hdfs"
	"mppd/internal/sql/plan"
	"mppd/test/harness"
)

// source creates the data source "remote", and returns a store for the same place.
func source(t *testing.T, c harness.Conn, connect location.Connector, l plan.Location) location.Store {
	c.Run(fmt.Sprintf(`CREATE DATABASE SCOPED CREDENTIAL given WITH IDENTITY = '%s', SECRET = '%s';
		CREATE EXTERNAL DATA SOURCE remote WITH (LOCATION = '%s', CREDENTIAL = given, ENDPOINT = '%s')`, l.Identity, l.Secret, l.URL, l.Endpoint))
	address, err := location.Parse(l)
	harness.Must(t, err)
	var store location.Store
	eventually(t, func() (err error) {
		store, err = connect(t.Context(), address)
		return err
	})
	eventually(t, func() error {
		w, err := store.Create(t.Context(), "ready")
		if err != nil {
			return err
		}
		_, err = w.Write([]byte("yes"))
		return cmp.Or(err, w.Close(), store.Remove(t.Context(), "ready"))
	})
	return store
}

func TestAzurite(t *testing.T) {
	t.Parallel()
	port, key := freePort(t), base64.StdEncoding.EncodeToString([]byte("the key of a test account"))
	daemon(t, []string{"AZURITE_ACCOUNTS=account:" + key}, tool(t, "az/node_modules/.bin/azurite-blob"), "--blobHost", "127.0.0.1",
		"--blobPort", port, "--inMemoryPersistence", "--disableTelemetry", "--skipApiVersionCheck", "--silent")
	credential, err := container.NewSharedKeyCredential("account", key)
	harness.Must(t, err)
	admin, err := container.NewClientWithSharedKeyCredential("http://127.0.0.1:"+port+"/account/files", credential, nil)
	harness.Must(t, err)
	eventually(t, func() error {
		_, err := admin.Create(t.Context(), nil)
		return err
	})
	c, r := connect(t), newRelay(t, port)
	store := source(t, c, cloud.Azure, plan.Location{
		URL: "abfss://files@account.dfs.core.windows.net", Endpoint: r.URL + "/account", Identity: "Storage Account Key", Secret: key,
	})
	roundTrip(t, c)
	backUp(t, c, store)
	strain(t, c, r, store)
	oddNames(t, c, store)
	objectBesideFolder(t, c, store)
	refuses(t, c, "Storage Account Key", base64.StdEncoding.EncodeToString([]byte("another key")))
	refuses(t, c, "Managed Identity", "unused")
	holdsWarehouse(t, r, "azblob://files/warehouse", "AZURE_STORAGE_KEY", key, "AZURE_STORAGE_ACCOUNT=account",
		"AZURE_STORAGE_DOMAIN="+strings.TrimPrefix(r.URL, "http://"), "AZURE_STORAGE_PROTOCOL=http", "AZURE_STORAGE_IS_LOCAL_EMULATOR=true")

	_, err = admin.NewBlockBlobClient("theirs/50% #1?.csv").UploadBuffer(t.Context(), []byte("7\n"), nil)
	harness.Must(t, err)
	c.Expect(sumOf("theirs"), "7")

	signature, err := sas.BlobSignatureValues{ContainerName: "files", Permissions: "rl", ExpiryTime: time.Now().Add(time.Hour)}.
		SignWithSharedKey(credential)
	harness.Must(t, err)
	c.Expect("ALTER DATABASE SCOPED CREDENTIAL given WITH IDENTITY = 'SHARED ACCESS SIGNATURE', SECRET = '?"+signature.Encode()+"';"+
		"SELECT COUNT(*) FROM out_orc", "200000")
}

func TestSeaweedFS(t *testing.T) {
	t.Parallel()
	port, config := freePort(t), filepath.Join(t.TempDir(), "s3.json")
	harness.Must(t, os.WriteFile(config, []byte(`{"identities": [{"name": "test", "actions": ["Admin", "Read", "Write", "List"],
		"credentials": [{"accessKey": "id", "secretKey": "key"}]}]}`), 0o600))
	args := []string{
		"server", "-dir=.", "-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-master.telemetry=false", "-master.volumeSizeLimitMB=64", "-volume.max=40",
		"-s3", "-s3.config=" + config, "-s3.port=" + port, "-s3.port.grpc=" + freePort(t), "-s3.port.iceberg=0",
	}
	for _, part := range []string{"master", "volume", "filer"} {
		args = append(args, "-"+part+".port="+freePort(t), "-"+part+".port.grpc="+freePort(t))
	}
	daemon(t, nil, tool(t, "env/bin/weed"), args...)
	admin := s3.New(s3.Options{
		Region: "us-east-1", BaseEndpoint: new("http://127.0.0.1:" + port), UsePathStyle: true,
		Credentials: credentials.NewStaticCredentialsProvider("id", "key", ""),
	})
	eventually(t, func() error {
		_, err := admin.CreateBucket(t.Context(), &s3.CreateBucketInput{Bucket: new("files")})
		return err
	})
	c, r := connect(t), newRelay(t, port)
	store := source(t, c, cloud.S3, plan.Location{URL: "s3://files", Endpoint: r.URL, Identity: "S3 Access Key", Secret: "id:key"})
	roundTrip(t, c)
	backUp(t, c, store)
	strain(t, c, r, store)
	oddNames(t, c, store)
	exchangeTables(t, c, "s3://files", "http://127.0.0.1:"+port)
	refuses(t, c, "S3 Access Key", "id:mistaken")
	holdsWarehouse(t, r, "s3://files/warehouse?endpoint="+r.URL, "AWS_SECRET_ACCESS_KEY", "key", "AWS_ACCESS_KEY_ID=id", "AWS_EC2_METADATA_DISABLED=true")
}

func TestHDFS(t *testing.T) {
	t.Parallel()
	address, data := "127.0.0.1:"+freePort(t), t.TempDir()
	for _, pages := range []string{"hdfs", "datanode", "static"} { // the jars lack the web pages, but empty folders will do
		harness.Must(t, os.MkdirAll(filepath.Join(data, "webapps", pages), 0o700))
	}
	java := []string{"-Xmx256m", "-XX:TieredStopAtLevel=1", "-cp", data + ":" + tool(t, "spark/pyspark/jars") + "/*"}
	settings := []string{
		"-Dfs.defaultFS=hdfs://" + address, "-Dhadoop.tmp.dir=" + data, "-Ddfs.replication=1", "-Ddfs.permissions.enabled=false",
		"-Ddfs.namenode.http-address=127.0.0.1:0", "-Ddfs.datanode.address=127.0.0.1:0", "-Ddfs.datanode.http.address=127.0.0.1:0",
		"-Ddfs.datanode.ipc.address=127.0.0.1:0", "-Ddfs.datanode.hostname=127.0.0.1", "-Ddfs.webhdfs.enabled=false",
	}
	nameNode := slices.Concat(java, []string{"org.apache.hadoop.hdfs.server.namenode.NameNode"}, settings)
	if out, err := exec.CommandContext(t.Context(), "java", append(slices.Clone(nameNode), "-format", "-force")...).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	daemon(t, nil, "java", nameNode...)
	daemon(t, nil, "java", slices.Concat(java, []string{"org.apache.hadoop.hdfs.server.datanode.DataNode"}, settings)...)
	c := connect(t)
	store := source(t, c, hdfs.Connect, plan.Location{URL: "hdfs://" + address, Identity: "loader"})
	roundTrip(t, c)
	backUp(t, c, store)
	harness.Must(t, store.Close())
}
