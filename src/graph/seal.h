/* A seal lists every fact that the front half read to make one plan. While they all hold, the
 * plan is current and no Starlark runs. */
#ifndef THYME_GRAPH_SEAL_H
#define THYME_GRAPH_SEAL_H

#include "graph/facts.h"
#include "graph/graph.h"

/* Call after graph_finish. `plan` is the id of the plan that it vouches for. If the facts do not
 * describe all that was read, this removes the seal instead. */
MUST_USE bool seal_write(Graph *graph, Str path, Fingerprint plan, Diag *err);

/* False also if the file is absent, damaged or of another version. A fact whose stat data changed
 * but whose content did not still holds, and the seal is then refreshed. */
bool seal_holds(Str path, Fingerprint *plan);

/* These show each fact, by its absolute path: those of a seal that holds, or of a finished graph.
 */
typedef void (*FactVisitor)(void *context, FactType type, Str name, const Observation *seen);
void seal_visit(Str path, FactVisitor visit, void *context);
void seal_visit_graph(const Graph *graph, FactVisitor visit, void *context);

#endif
