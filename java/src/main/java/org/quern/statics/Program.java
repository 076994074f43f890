package org.quern.statics;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.URL;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.FieldInsnNode;
import org.objectweb.asm.tree.FieldNode;

/** The code of the program's own classes. Names of classes have slashes. */
final class Program {
  private final WatchingLoader loader;
  private final Map<String, ClassNode> classes = new HashMap<>();

  Program(WatchingLoader loader) {
    this.loader = loader;
  }

  /** Null unless it is one of the program's own. */
  ClassNode find(String name) {
    if (name != null && !classes.containsKey(name)) {
      URL url = name.matches("[\\p{L}\\d_$/]+") ? loader.findOwn(name) : null;
      classes.put(name, url == null ? null : read(url));
    }
    return classes.get(name);
  }

  private static ClassNode read(URL url) {
    try (InputStream content = url.openStream()) {
      ClassNode node = new ClassNode();
      new ClassReader(content).accept(node, ClassReader.SKIP_DEBUG | ClassReader.SKIP_FRAMES);
      return node;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** A class and those of its supertypes that are the program's own, nearest first. */
  List<ClassNode> lineageOf(String name) {
    List<ClassNode> lineage = new ArrayList<>();
    ClassNode node = find(name);
    if (node != null) {
      lineage.add(node);
      lineage.addAll(lineageOf(node.superName));
      node.interfaces.forEach(each -> lineage.addAll(lineageOf(each)));
    }
    return lineage;
  }

  /** As in `com.example.Job.limit`, by the class that declares it; null unless that is own. */
  String nameOf(FieldInsnNode access) {
    for (ClassNode node : lineageOf(access.owner)) {
      for (FieldNode field : node.fields) {
        if (field.name.equals(access.name)) {
          boolean isSynthetic = (field.access & Opcodes.ACC_SYNTHETIC) != 0;
          return isSynthetic ? null : node.name.replace('/', '.') + "." + field.name;
        }
      }
    }
    return null;
  }
}
