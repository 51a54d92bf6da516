import java.io.File;
import java.util.List;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.hadoop.fs.permission.FsPermission;

/**
 * Stands in for buckets and clusters, since Iceberg stores absolute locations. Whatever lies below
 * a folder named as the property bucket.name is kept in the local folder bucket.folder.
 */
public class LocalBucket extends RawLocalFileSystem {
  @Override
  public File pathToFile(Path path) {
    List<String> names = List.of(path.toUri().getPath().split("/"));
    int at = names.lastIndexOf(System.getProperty("bucket.name"));
    if (at < 0 || "file".equals(path.toUri().getScheme())) {
      return new File(path.toUri().getPath());
    }
    return new File(System.getProperty("bucket.folder"), String.join("/", names.subList(at + 1, names.size())));
  }

  @Override
  public String getScheme() {
    return "file";
  }

  @Override
  protected void checkPath(Path path) {}

  // Hadoop would start a process for each file.
  @Override
  public void setPermission(Path path, FsPermission permission) {}
}
