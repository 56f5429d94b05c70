// A box with twelve holes, for Gmsh to fill with tetrahedra.
SetFactory("OpenCASCADE");
Box(1) = {0, 0, 0, 1, 1, 1};
For i In {1:12}
  Sphere(1 + i) = {0.15 + 0.06 * i, 0.5 + 0.3 * Sin(i), 0.5 + 0.3 * Cos(i), 0.12};
EndFor
BooleanDifference{ Volume{1}; Delete; }{ Volume{2:13}; Delete; }
Mesh.MeshSizeMax = 0.045;
