/** Most tables keep a record whole as JSON, beside the few columns that queries filter on. */
export interface DocumentRow {
  document: string;
}

export function documentsOf<Record>(rows: DocumentRow[]): Record[] {
  return rows.map((row) => JSON.parse(row.document) as Record);
}

/** One page of a list that is ordered by id. */
export interface Page {
  after: string;
  limit: number;
}
