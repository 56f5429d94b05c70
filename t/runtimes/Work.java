/** Works in threads, collects garbage, and survives the faults that the virtual machine handles by signals. */
public class Work {
	static int descend(int depth) {
		return descend(depth + 1) + 1;
	}

	static void work() {
		StringBuilder text = null;
		for (int i = 0; i < 3000000; i++) {
			try {
				text.append(i);
				text = i % 5000 == 0 ? null : text;
			} catch (NullPointerException missing) {
				text = new StringBuilder();
			}
		}
		try {
			descend(0);
		} catch (StackOverflowError overflow) {
			System.gc();
			System.out.println("ok");
		}
	}

	public static void main(String[] arguments) throws InterruptedException {
		Thread other = new Thread(Work::work);
		other.start();
		work();
		other.join();
	}
}
