# From layouts to proven edits: tiles reads the source, editor writes an edit, and trial compiles and runs it.
smemsim_library(advise_edit
  SOURCES behaviour.cpp constants.cpp draft.cpp editor.cpp edits.cpp mentions.cpp proposals.cpp rewrite.cpp room.cpp
          subscripts.cpp terms.cpp tiles.cpp trial.cpp
  PUBLIC smemsim_advise smemsim_frontend
  PRIVATE fmt::fmt)
