package io.cleave.engine.schema.mapping;

import java.util.List;
import org.apache.lucene.document.ShapeField;
import org.apache.lucene.geo.LatLonGeometry;
import org.apache.lucene.search.Query;

/** A field whose values have a place on the earth. */
public interface Spatial {
    /** Finds the documents whose values stand in this relation to the union of the geometries. */
    Query relatedTo(ShapeField.QueryRelation relation, List<LatLonGeometry> geometries);
}
